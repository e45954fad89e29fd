import { type Message, type PendingKind, turnsOf } from "hostler/client";
import { useClient } from "../../host/connection.ts";
import { useAction } from "../../ui/use-action.ts";
import { useChat } from "../chat-context.ts";
import { rewindTo } from "../history.ts";
import { BLANK, cancelEdit, changeDraft, type Draft, messageFrom } from "./draft.ts";
import { send } from "./unsent.ts";

/** Sends a draft, or puts it in the place of the message that it edits. Only an edit has to wait for the host. */
export function useSubmit(chatModel: Message["model"]) {
  const client = useClient();
  const { chat, subscription } = useChat();
  return useAction(async ({ editing, ...written }: Draft, kind: PendingKind) => {
    const draft = { ...written, model: written.model ?? chatModel };
    const queued = () => subscription.state.queuedMessages?.find(({ id }) => id === editing?.id);

    if (editing?.kind === "queued" && queued()) {
      const message = await messageFrom(draft);
      await client.dispatch(chat, { type: "chat/pendingMessageSet", kind: "queued", id: editing.id, message });
      // The host takes an edit that comes too late for a repeat, and ignores it.
      const isTaken = [queued(), ...turnsOf(subscription.state)].some((each) => each?.message.text === message.text);
      if (!isTaken) throw new Error("The message went to the agent before your edit arrived.");
      return cancelEdit(chat);
    }
    // Acknowledged first: resent behind the message after a lost link, the cut would drop the message's turn.
    if (editing?.kind === "turn") await rewindTo(client, subscription, editing.id);

    // Cleared first, since the browser may have room for only one copy.
    changeDraft(chat, () => editing?.setAside ?? BLANK);
    try {
      send(client, chat, kind, draft);
    } catch (error) {
      changeDraft(chat, () => ({ ...written, editing }));
      throw error;
    }
  });
}
