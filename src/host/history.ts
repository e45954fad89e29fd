// Cutting a conversation short, and branching one off it.
import type { ConversationStart } from "../agents/agent.ts";
import type { ActionOf, ActionOrigin } from "../protocol/actions.ts";
import { invalid } from "../protocol/errors.ts";
import type { ChatSource } from "../protocol/messages.ts";
import type { Chat, Session } from "../store/records.ts";
import { addChat } from "./chats.ts";
import { storeContent } from "./contents.ts";
import type { Host } from "./host.ts";
import { turnsFrom } from "./snapshots.ts";
import { chatAt, refuseReadOnly, sessionOf } from "./targets.ts";
import { retell } from "./transcript.ts";
import { cancelTurn } from "./turns.ts";

/** Keeps the turns through `turnId`, or none, and makes the agent forget the rest. */
export function truncateChat(host: Host, chat: Chat, action: ActionOf<"chat/truncated">, origin: ActionOrigin): void {
  const { ledger, store } = host;
  const kept = action.turnId === undefined ? -1 : finishedOrdinal(host, chat, action.turnId);
  cancelTurn(host, chat.id);
  // A client ignores a cut at a turn that it has not loaded.
  if (kept >= 0 && host.partlyServed.has(chat.id)) {
    ledger.publish({ channel: chat.uri, action: turnsFrom(host, chat, kept) });
  }
  ledger.applyToChat(chat.id, action, origin);
  if (kept === (chat.latest?.ordinal ?? -1)) return;
  store.turns.removeAfter(chat.id, kept);
  ledger.updateChat(chat.id, { latest: store.turns.originOf(chat.id, kept), conversation: startAt(host, chat, kept) });
  ledger.afterCommit(() => host.runners.reset(chat.id));
}

/** A fork shows the history that it copies. A side chat knows it, but starts empty. */
export function branchChat(host: Host, session: Session, uri: string, origin: ChatSource): Chat {
  const { ledger, store } = host;
  const source = chatAt(host, origin.chat);
  if (source.sessionId !== session.id) throw invalid("A chat can be branched only within its own session.");
  refuseReadOnly(source);
  const { activeTurn } = source.state;
  const running = origin.kind === "sideChat" && activeTurn?.id === origin.turnId ? activeTurn : undefined;
  const ordinal = running ? Number.MAX_SAFE_INTEGER : finishedOrdinal(host, source, origin.turnId);

  const { id } = addChat(host, { uri, sessionId: session.id, origin });
  ledger.updateChat(id, { model: source.model, conversation: startAt(host, source, ordinal) });
  if (origin.kind === "fork") {
    store.turns.copyThrough(source.id, ordinal, id);
    ledger.updateChat(id, { latest: store.turns.originOf(id, ordinal), backgroundUri: source.backgroundUri });
  } else {
    const background = retell(host, source, { through: ordinal, running });
    ledger.updateChat(id, { backgroundUri: storeContent(host, session.id, Buffer.from(background)).uri });
  }
  return ledger.chat(id);
}

function finishedOrdinal(host: Host, chat: Chat, turnId: string): number {
  const ordinal = host.store.turns.ordinalOf(chat.id, turnId);
  if (ordinal === undefined) throw invalid(`The chat has no turn ${turnId}.`);
  if (chat.state.activeTurn?.id === turnId) throw invalid(`Turn ${turnId} has not finished.`);
  return ordinal;
}

/** A new conversation is told the stored history, so that is the way wherever the runtime cannot fork. */
function startAt(host: Host, chat: Chat, ordinal: number): ConversationStart {
  const canFork = host.catalog.agent(sessionOf(host, chat).agent).capabilities?.fork;
  const checkpoint = canFork && host.store.turns.checkpointOf(chat.id, ordinal);
  return checkpoint ? { kind: "fork", ...checkpoint } : { kind: "new" };
}
