// What a person has written but not sent. The browser keeps it, so it needs no connection and every tab shows it.
import type { Attachment, Message } from "hostler/client";
import { useConnection } from "../../host/connection.ts";
import { useNotification } from "../../host/notification.ts";
import { readStored, useStored, writeStored } from "../../ui/stored.ts";
import { toast } from "../../ui/toast.tsx";
import { type DraftAttachment, forgetFiles, readKeptFile } from "./kept-files.ts";

export interface EditTarget {
  kind: "turn" | "queued";
  id: string;
}

export interface Draft {
  text: string;
  attachments: DraftAttachment[];
  /** What completion has inserted. Each is attached for as long as its word is in the text. */
  mentions: { word: string; attachment: Attachment }[];
  model?: Message["model"];
  /** The message that it is to replace, and the draft that comes back afterwards. */
  editing?: EditTarget & { setAside: Draft };
}

export const BLANK: Draft = { text: "", attachments: [], mentions: [] };

const keyOf = (chat: string) => `draft.${chat}`;

export const isBlank = ({ text, attachments }: Draft): boolean => !text.trim() && attachments.length === 0;

export const useDraft = (chat: string): Draft => useStored(keyOf(chat), BLANK)[0];

export function changeDraft(chat: string, change: (draft: Draft) => Draft): void {
  const draft = change(readStored<Draft>(keyOf(chat)) ?? BLANK);
  const isWorthKeeping = draft.text || draft.attachments.length > 0 || draft.model || draft.editing;
  try {
    writeStored(keyOf(chat), isWorthKeeping ? draft : undefined);
  } catch {
    toast("That is more text than this browser can keep. Put it in a file, and name that with @.", { tone: "danger" });
  }
}

/** A deleted session's drafts would otherwise stay in the browser for good. */
export function useDraftCleanUp(): void {
  const { sessions } = useConnection();
  // The list is published a moment later, so it still has the session.
  useNotification("root/sessionRemoved", ({ session }) => {
    for (const { resource } of sessions.store.get().sessions.get(session)?.chats ?? []) {
      changeDraft(resource, ({ attachments, editing }) => {
        forgetFiles([...attachments, ...(editing?.setAside.attachments ?? [])]);
        return BLANK;
      });
    }
  });
}

export function beginEdit(chat: string, target: EditTarget, { text, attachments = [], model }: Message): void {
  changeDraft(chat, (draft) => {
    const setAside = draft.editing?.setAside ?? draft;
    return { text, attachments, mentions: [], model, editing: { ...target, setAside } };
  });
}

export function cancelEdit(chat: string): void {
  changeDraft(chat, (draft) => {
    forgetFiles(draft.attachments);
    return draft.editing?.setAside ?? draft;
  });
}

/** Puts back what could not be sent, before anything written since. */
export function restoreDraft(chat: string, { text, attachments, mentions, model }: Draft): void {
  changeDraft(chat, (draft) => ({
    ...draft,
    text: [text, draft.text].filter(Boolean).join("\n\n"),
    attachments: [...attachments, ...draft.attachments],
    mentions: [...mentions, ...draft.mentions],
    model: draft.model ?? model,
  }));
}

export async function messageFrom({ text, attachments, mentions, model }: Draft): Promise<Message> {
  const files = await Promise.all(attachments.map(async (each) => (each.type === "kept" ? readKeptFile(each) : each)));
  const named = new Map(mentions.filter(({ word }) => hasWord(text, word)).map((each) => [each.word, each.attachment]));
  const all = [...named.values(), ...files];
  return { text, origin: { kind: "user" }, model, attachments: all.length > 0 ? all : undefined };
}

/** Punctuation may follow it, but not the rest of a longer path. */
const hasWord = (text: string, word: string): boolean =>
  text.split(word).some((after, index) => index > 0 && /^[.,;:!?)'"]*(?:\s|$)/.test(after));
