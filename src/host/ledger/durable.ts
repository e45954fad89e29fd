// How a chat's and a session's state is split across the store's tables, and put together again.
import type { ChatAction, PendingKind } from "../../protocol/actions.ts";
import type { ChatId } from "../../protocol/identity.ts";
import { reduceChat } from "../../protocol/reducers/index.ts";
import type { ChatState, Turn } from "../../protocol/state.ts";
import type { Chat, Session } from "../../store/records.ts";
import type { Store } from "../../store/store.ts";
import { lastModified } from "./summaries.ts";

export function loadChat(store: Store, id: ChatId): Chat | undefined {
  const chat = store.chats.get(id);
  if (!chat) return undefined;
  const inbox = store.inbox.of(id);
  const pending = (kind: PendingKind) =>
    inbox.filter((each) => each.kind === kind).map((each) => ({ id: each.id, message: each.message }));
  const [[steeringMessage], queuedMessages] = [pending("steering"), pending("queued")];
  let state: ChatState = {
    ...chat.state,
    ...(steeringMessage && { steeringMessage }),
    ...(queuedMessages.length > 0 && { queuedMessages }),
  };
  const running = chat.latest && store.turns.running(id, chat.latest.ordinal);
  if (running) state = running.actions.reduce(reduceChat, { ...state, activeTurn: running.turn });
  return { ...chat, state };
}

/** Returns the chat's next state, having stored whatever the action did to its turns. */
export function reduceAndRecord(store: Store, chat: Chat, action: ChatAction, nowMs: number): ChatState {
  const wasRunning = chat.state.activeTurn;
  const next = reduceChat({ ...chat.state, turns: turnsNeededBy(action, store, chat.id) }, action);
  if (chat.latest && next.activeTurn !== wasRunning) {
    const [ended] = next.turns;
    if (!next.activeTurn && ended) store.turns.finish(chat.id, chat.latest.ordinal, ended);
    else if (wasRunning) store.turns.append(chat.id, action, nowMs);
    else if (next.activeTurn) store.turns.open(chat.id, chat.latest, next.activeTurn);
  }
  return { ...next, turns: chat.state.turns };
}

function turnsNeededBy(action: ChatAction, store: Store, chat: ChatId): Turn[] {
  if (action.type !== "chat/turnResume" && action.type !== "chat/truncated") return [];
  const found = action.turnId === undefined ? undefined : store.turns.finished(chat, action.turnId);
  return found ? [found] : [];
}

export function saveChat(store: Store, before: Chat | undefined, after: Chat): void {
  const onlyItsTurnChanged =
    before && sameBut(before, after, "state") && sameBut(before.state, after.state, "activeTurn");
  if (!onlyItsTurnChanged) store.chats.save(after);
}

export function saveSession(store: Store, session: Session): void {
  // No client is still attached when a stored session is next read.
  const state = { ...session.state, activeClients: [] };
  store.sessions.save({ ...session, state }, Date.parse(lastModified(session)));
}

function sameBut<T extends object>(a: T, b: T, ignored: keyof T): boolean {
  const keys = Object.keys({ ...a, ...b }) as (keyof T)[];
  return keys.every((key) => key === ignored || a[key] === b[key]);
}
