import { type Client, counted, isResumable, type Subscription } from "../client/index.ts";

/** Reopens a failed last turn, and lets a held inbox run. */
export async function resumeChat(client: Client, { uri, state }: Subscription<"chat">) {
  const { turns, activeTurn, queuedMessages = [] } = state;
  if (activeTurn) throw new Error("That chat is running already.");
  const interrupted = turns.slice(-1).find(isResumable);

  // The turn goes first, since a message from the inbox would put it out of reach.
  if (interrupted) await client.dispatch(uri, { type: "chat/turnResume", turnId: interrupted.id });
  await client.request("x-hostler/resumeInbox", { target: uri });

  const resumed = [
    ...(interrupted ? ["the turn"] : []),
    ...(queuedMessages.length > 0 ? [counted(queuedMessages.length, "queued message")] : []),
  ];
  return {
    result: { chat: uri, turn: interrupted?.id, queuedMessages: queuedMessages.length },
    report: resumed.length > 0 ? `Resumed ${resumed.join(" and ")}.` : "There was nothing to resume.",
  };
}
