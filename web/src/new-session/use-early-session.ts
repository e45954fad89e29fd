import type { Message, ParamsOf } from "hostler/client";
import { useEffect, useRef, useState } from "react";
import { useByValue } from "../host/by-value.ts";
import { useClient } from "../host/connection.ts";
import { useDraftSharing } from "../host/use-draft-sharing.ts";
import { type NewSession, newSession } from "./launch.ts";

type Params = ParamsOf<"createSession">;

/**
 * Creates the session while its prompt is being written, so that its agent starts meanwhile. Returns the function
 * that gives a session to send to: that one if it suits, or else a new one.
 */
export function useEarlySession(likely: Params | undefined, { text, model }: Message) {
  const client = useClient();
  const params = useByValue(text ? likely : undefined);
  const unused = useRef<{ key: string; made: Promise<NewSession | undefined> }>(undefined);
  const [chat, setChat] = useState<string>();
  useDraftSharing(chat, text, model);

  useEffect(() => {
    if (!params) return;
    // Starting the session meets the same failure, and shows it.
    const early = { key: JSON.stringify(params), made: newSession(client, params).catch(() => undefined) };
    unused.current = early;
    void early.made.then((made) => unused.current === early && setChat(made?.chat));
    return () => {
      if (unused.current !== early) return;
      unused.current = undefined;
      setChat(undefined);
      // The host clears away an unused session by itself, later.
      early.made.then((made) => made && client.request("disposeSession", { channel: made.session })).catch(() => {});
    };
  }, [client, params]);

  return async (wanted: Params): Promise<NewSession> => {
    const early = unused.current;
    if (early?.key !== JSON.stringify(wanted)) return newSession(client, wanted);
    unused.current = undefined;
    setChat(undefined);
    const made = await early.made;
    if (made) client.dispatch(made.chat, { type: "chat/draftChanged" }).catch(() => {});
    return made ?? newSession(client, wanted);
  };
}
