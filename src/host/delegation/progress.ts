// Whether a chat's work is finished, and what it is waiting for if not.
import type { ChatId } from "../../protocol/identity.ts";
import type { Assignment, Chat, Delivery } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { isActive } from "./tasks.ts";

/** The messages that will run without a person doing anything, in order. An outside caller's never run. */
export function runnableMessages(host: Host, chat: Chat): Delivery[] {
  return chat.outside ? [] : [...liveMessages(host, chat)];
}

/** The first of those, at a cost that does not grow with the queue. */
export function nextMessage(host: Host, chat: Chat): Delivery | undefined {
  const [next] = chat.outside ? [] : liveMessages(host, chat);
  return next;
}

/** The messages that no hold, stop or pause keeps from the chat's agent. Each is read only when it is asked for. */
export function* liveMessages(host: Host, chat: Chat): Generator<Delivery> {
  if (chat.held) return;
  for (const delivery of host.store.inbox.shownIn(chat)) if (isActive(host, delivery.cause.task)) yield delivery;
}

export function isBusy(host: Host, chat: Chat): boolean {
  return Boolean(chat.state.activeTurn) || host.runners.expectsTurn(chat.id) || nextMessage(host, chat) !== undefined;
}

/** Idle, with nothing to run, and owed no notice. */
export function isFinished(host: Host, chat: Chat): boolean {
  return !isBusy(host, chat) && delegatedBy(host, chat.id).length === 0;
}

/** Whether open work will go on without a person. If not, nothing waits for it and nothing is said of it yet. */
export function isLive(host: Host, work: Assignment): boolean {
  return (
    isActive(host, work.cause.task) && !(work.ordinal === undefined && isHeldBack(host.ledger.chat(work.to), work))
  );
}

/** Whether the work's message waits for a person to resume its chat. */
export function isHeldBack({ held, standing }: Chat, { id, ordinal }: Assignment): boolean {
  return standing ? standing.heldBack.includes(id) : held && ordinal === undefined;
}

/** The chats that must finish before this one can. */
export function delegatedBy(host: Host, chat: ChatId): ChatId[] {
  return host.store.assignments
    .givenBy(chat)
    .flatMap((assignment) => (isLive(host, assignment) ? [assignment.to] : []));
}

/** The chat itself, and all that have work out with it, however indirectly. */
export function chatsDependingOn(host: Host, chat: ChatId): Set<ChatId> {
  return reachable(chat, (id) => host.store.assignments.givenTo(id).map(({ from }) => from));
}

export function reachable(start: ChatId, next: (chat: ChatId) => ChatId[]): Set<ChatId> {
  const found = new Set([start]);
  for (const chat of found) for (const other of next(chat)) found.add(other);
  return found;
}
