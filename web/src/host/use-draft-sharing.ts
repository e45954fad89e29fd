import type { Message } from "hostler/client";
import { useEffect, useRef } from "react";
import { useByValue } from "./by-value.ts";
import { useClient } from "./connection.ts";

const PAUSE_MS = 1000;
const SHARED_LENGTH = 10_000;

/**
 * Tells the host of a draft, so that it starts the agent while the person writes: at the first key, after each pause,
 * and when the draft has gone. The browser's copy stays the true one, so nothing is read back.
 */
export function useDraftSharing(chat: string | undefined, text: string, model: Message["model"]): void {
  const client = useClient();
  const draft = useByValue<Message | undefined>(
    chat && text ? { text: text.slice(0, SHARED_LENGTH), origin: { kind: "user" }, model } : undefined,
  );
  // Only a change is sent, since merely opening the chat must not replace another client's draft.
  const shared = useRef(draft);

  useEffect(() => {
    if (draft === shared.current) return;
    const share = () => {
      if (draft && client.status !== "connected") return;
      shared.current = draft;
      // The message does not depend on it.
      if (chat) client.dispatch(chat, { type: "chat/draftChanged", draft }).catch(() => {});
    };
    if (!draft || !shared.current) return share();
    const timer = setTimeout(share, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [client, chat, draft]);
}
