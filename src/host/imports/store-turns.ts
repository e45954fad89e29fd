// Puts turns that ran in a runtime's own CLI at the end of a chat.
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { TurnOrigin } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { turnsFrom } from "../snapshots.ts";
import { stamp } from "../turns.ts";
import { type PastTurn, turnOf } from "./past-turn.ts";

/** Other chats get their go after about this many events. */
export const BATCH_EVENTS = 200;
/** How many turns a client that has the chat open is sent when it has grown. */
const RESENT_TURNS = 20;

export interface Destination {
  chat: ChatId;
  /** Any id will do that no message sent here can have. */
  task: TaskId;
  /** That of the conversation in which the turns' checkpoints can be forked, if they can. */
  handle: string | undefined;
}

/** Each takes the place of the turns from its ordinal on, and the chat then ends at `lastOrdinal`. Call it in a transaction. */
export function storeTurns(host: Host, to: Destination, batch: PastTurn[], lastOrdinal: number): void {
  const { ledger, store } = host;
  const { id, uri, state } = ledger.chat(to.chat);
  for (const past of batch) storeTurn(host, to, past);
  store.turns.removeAfter(id, lastOrdinal);
  const last = batch.at(-1);
  ledger.updateChat(id, {
    latest: store.turns.originOf(id, lastOrdinal),
    state: last ? { ...state, modifiedAt: new Date(last.endedMs).toISOString() } : state,
  });
  // AHP has no action that appends a finished turn, so clients load the newest ones afresh.
  ledger.publish({ channel: uri, action: { type: "chat/truncated" } });
  ledger.publish({ channel: uri, action: turnsFrom(host, ledger.chat(id), lastOrdinal + 1 - RESENT_TURNS) });
  host.partlyServed.add(id);
  // A conversation that was opened ahead of a message would lack these turns.
  ledger.afterCommit(() => host.runners.reset(id));
}

function storeTurn(host: Host, { chat, task, handle }: Destination, past: PastTurn): void {
  const { turns } = host.store;
  const origin: TurnOrigin = { ordinal: past.ordinal, sender: { kind: "person" }, cause: { task, path: [chat] } };
  const bare = turnOf(host, host.ledger.chat(chat).sessionId, past);
  const turn = { ...bare, message: stamp(bare.message, origin.sender, origin.cause) };
  turns.removeAfter(chat, past.ordinal - 1);
  turns.open(chat, origin, turn);
  turns.finish(chat, past.ordinal, turn);
  const checkpoint = past.events.findLast((event) => event.type === "checkpoint")?.checkpoint;
  if (handle && checkpoint) turns.setCheckpoint(chat, turn.id, { handle, checkpoint });
}
