// Every message enters a chat here. `queuedMessages` and `steeringMessage` are views of these rows.
import { createHash, randomUUID } from "node:crypto";
import type { ActionOrigin } from "../protocol/actions.ts";
import { invalid } from "../protocol/errors.ts";
import type { ChatId } from "../protocol/identity.ts";
import { MAX_QUEUED_BYTES, MAX_QUEUED_MESSAGES } from "../protocol/limits.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import type { Message } from "../protocol/state.ts";
import type { Chat, Delivery } from "../store/records.ts";
import { takeUp } from "./delegation/assignments.ts";
import { joinTask } from "./delegation/tasks.ts";
import { noteSteer } from "./delegation/timeline.ts";
import type { Host } from "./host.ts";
import { listSession } from "./labels.ts";
import { refuseReadOnly, refuseRemote } from "./targets.ts";
import { type NewTurn, remark, stamp, startTurn } from "./turns.ts";

export const HANDED_OVER = "That message has already been handed to the agent.";

export type NewDelivery = Omit<Delivery, "id" | "revision" | "inFlight"> & { id?: string };

/** How a client's action brought a message: as a pending one to echo, or as a turn that it has already shown. */
export type ClientEntry = { origin: ActionOrigin } | { turn: NonNullable<NewTurn["client"]> };

/** Stores a message. By the end of the transaction its turn has started, if it can. */
export function deliver(host: Host, incoming: NewDelivery, entry?: ClientEntry): Delivery {
  const { chatId, sender, cause } = incoming;
  const chat = host.ledger.chat(chatId);
  refuseRemote(chat, "Send the message from a client, or on that machine.");
  // An outside caller reads notices and replies when it asks for them.
  if (!chat.outside || sender.kind === "person") refuseReadOnly(chat);
  const delivery = {
    ...incoming,
    id: incoming.id ?? randomUUID(),
    revision: 1,
    message: stamp(incoming.message, sender, cause),
  };
  joinTask(host, cause.task, chatId, incoming.from);
  if (sender.kind === "person") {
    host.ledger.requireSync(); // a schedule would send its message again
    release(host, chatId);
  }
  if (entry && "turn" in entry) {
    startTurn(host, chatId, { ...delivery, client: entry.turn });
    return delivery;
  }
  // A notice is owed, and there are no more of them than there were messages.
  if (sender.kind !== "host") refuseFullInbox(chat);
  put(host, delivery, entry?.origin);
  if (sender.kind !== "host") refuseHeavyInbox(host, chatId);
  listSession(host, chat.sessionId);
  return delivery;
}

export function refuseFullInbox({ state }: Chat): void {
  if ((state.queuedMessages?.length ?? 0) < MAX_QUEUED_MESSAGES) return;
  throw invalid(`That chat already has ${MAX_QUEUED_MESSAGES} messages waiting, which is the limit.`);
}

/** Changes a waiting message's content, or moves it between the queue and the steering slot. */
export function revise(
  host: Host,
  old: Delivery,
  changes: Pick<Delivery, "kind" | "message">,
  origin?: ActionOrigin,
): Delivery {
  refuseInFlight(old);
  if (changes.kind !== old.kind) removeRow(host, old);
  const message = stamp(changes.message, old.sender, old.cause);
  const revised = { ...old, kind: changes.kind, message, revision: old.revision + 1 };
  put(host, revised, origin);
  refuseHeavyInbox(host, old.chatId);
  return revised;
}

/** Takes a message out before it has run. */
export function withdraw(host: Host, delivery: Delivery, origin?: ActionOrigin): void {
  refuseInFlight(delivery);
  discard(host, delivery, origin);
}

/** Takes out even one that is on its way into a turn, so that it cannot come back if the agent turns it down. */
export function discard(host: Host, delivery: Delivery, origin?: ActionOrigin): void {
  removeRow(host, delivery, origin);
  host.store.receipts.set(delivery.chatId, `removed:${delivery.id}`, { by: origin?.clientId });
  host.scheduler.wake(delivery.chatId, delivery.cause.task);
}

/** Starts one turn for all of `batch`, which is one message or several notices. */
export function startFromInbox(host: Host, batch: [Delivery, ...Delivery[]], client?: NewTurn["client"]): void {
  const [first] = batch;
  for (const delivery of batch) consume(host, delivery);
  const text = batch.map(({ message }) => message.text).join("\n\n");
  // The longest path, so that merging notices never resets the count of visits.
  const { cause } = batch.reduce((longest, each) =>
    each.cause.path.length > longest.cause.path.length ? each : longest,
  );
  const message = { ...first.message, text };
  startTurn(host, first.chatId, { message, sender: first.sender, cause, queuedMessageId: first.id, client });
  takeUp(host, first);
}

/** Records that a steering message has joined the chat's latest turn. */
export function absorb(host: Host, delivery: Delivery): void {
  const { sender, message } = delivery;
  consume(host, delivery);
  takeUp(host, delivery);
  noteSteer(host, delivery);
  const who = sender.kind === "chat" ? `[a ${sender.agent} chat](${sender.link})` : "the user";
  remark(host, delivery.chatId, `Steered by ${who}: ${message.text}`);
  host.scheduler.wake(delivery.chatId, delivery.cause.task);
}

/** Whether a message with this id has already gone into a turn, and who sent it. */
export function consumedMessage(host: Host, chat: ChatId, id: string): { from?: ChatId; digest?: string } | undefined {
  return host.store.receipts.get(chat, `message:${id}`);
}

/** Tells a resend from an edit. It is the same before and after the host has stamped and stored the message. */
export const digestOf = ({ text, attachments = [] }: Message): string =>
  createHash("sha256")
    .update(JSON.stringify([text, attachments.map(({ label }) => label)]))
    .digest("base64url");

/** A client may put back what it took out itself, as when it moves a message. From any other, that is a late resend. */
export function wasRemovedByAnother(host: Host, chat: ChatId, id: string, { clientId }: ActionOrigin): boolean {
  const removal = host.store.receipts.get<{ by?: string }>(chat, `removed:${id}`);
  return removal !== undefined && removal.by !== clientId;
}

export function reorderQueue(host: Host, chat: ChatId, order: string[], origin?: ActionOrigin): void {
  host.ledger.applyToChat(chat, { type: "chat/queuedMessagesReordered", order }, origin);
  host.store.inbox.reorder(chat, host.ledger.chat(chat).state.queuedMessages?.map(({ id }) => id) ?? []);
  host.scheduler.wake(chat);
}

/** Stop means stop: nothing more runs until the person sends or resumes. */
export function hold(host: Host, chat: ChatId): void {
  host.ledger.updateChat(chat, { held: true });
  for (const { cause } of host.store.inbox.of(chat)) host.scheduler.announce(cause.task);
}

export function release(host: Host, chat: ChatId): void {
  if (!host.ledger.chat(chat).held) return;
  host.ledger.updateChat(chat, { held: false });
  host.scheduler.wake(chat);
}

function put(host: Host, delivery: Delivery, origin?: ActionOrigin): void {
  const { chatId, id, kind, message } = delivery;
  const occupant = host.ledger.chat(chatId).state.steeringMessage?.id;
  if (kind === "steering" && occupant !== undefined && occupant !== id) displace(host, chatId, occupant);
  host.store.inbox.save(delivery);
  host.ledger.applyToChat(chatId, { type: "chat/pendingMessageSet", kind, id, message }, origin);
  host.scheduler.wake(chatId, delivery.cause.task);
}

/** There is one steering slot. The message that loses it goes into the queue, and keeps its place in the order. */
function displace(host: Host, chat: ChatId, id: string): void {
  const inbox = host.store.inbox.of(chat);
  const place = inbox.findIndex((delivery) => delivery.id === id);
  const occupant = inbox[place];
  if (!occupant) return;
  removeRow(host, occupant);
  put(host, { ...occupant, kind: "queued", displaced: true });
  const order = inbox.slice(0, place + 1).map((delivery) => delivery.id);
  reorderQueue(host, chat, order);
}

/** Takes a message out once it has reached its chat's agent. */
export function consume(host: Host, delivery: Delivery): void {
  const { chatId, id, from, message } = delivery;
  removeRow(host, delivery);
  host.store.receipts.set(chatId, `message:${id}`, { from, digest: digestOf(message) });
}

function removeRow(host: Host, { chatId, kind, id }: Delivery, origin?: ActionOrigin): void {
  host.store.inbox.remove(chatId, id);
  host.ledger.applyToChat(chatId, { type: "chat/pendingMessageRemoved", kind, id }, origin);
}

/** Called once the message is in, so that it counts. Throwing takes it out again. */
function refuseHeavyInbox(host: Host, chat: ChatId): void {
  if (host.store.inbox.bytesOf(chat) <= MAX_QUEUED_BYTES) return;
  throw invalid(`A chat's waiting messages are at most ${MAX_QUEUED_BYTES / MEGABYTE} MB in all. Let some run first.`);
}

function refuseInFlight({ inFlight }: Delivery): void {
  if (inFlight) throw invalid(HANDED_OVER);
}
