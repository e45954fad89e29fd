// Carries a client's action to the owner, and the echo or the rejection back to that client.
import type { Dispatched } from "../../host/dispatch/dispatch.ts";
import { digestOf } from "../../host/inbox.ts";
import type { ActionOrigin } from "../../protocol/actions.ts";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import { ALREADY_RECEIVED } from "../../protocol/extensions.ts";
import { textField } from "../../protocol/json.ts";
import { parseClientAction } from "../../protocol/schemas/index.ts";
import type { Chat } from "../../store/records.ts";
import { unreachable } from "../carrier/live.ts";
import type { Fleet } from "../fleet.ts";
import { withOwnAttachments } from "./attachments.ts";
import { asKnownTo, type Behind, withContentOf } from "./channels.ts";
import type { Epochs } from "./epochs.ts";
import type { Replicas } from "./replicas.ts";
import { type Prompt, toWaiting, type Waiting, type WaitingMessage } from "./waiting.ts";
import { ACTION, clientIdOf, DISPATCH, UNFOLLOW, type WireEnvelope } from "./wire.ts";

const MAX_UNANSWERED = 2000;
/** A client's tools act on its own machine, so it does not attend another's session, and is only humoured. */
const ATTENDANCE = ["session/activeClientSet", "session/activeClientRemoved"];
const PROMPTS = ["chat/turnStarted", "chat/pendingMessageSet"];

/** An action on its way. It is a client's, or else a message that has waited. */
type Flight = { machine: string; channel: string; chat: Chat; action: unknown } & (
  { from: Dispatched; prompt?: Prompt } | { waited: WaitingMessage }
);

export class Dispatches {
  readonly #fleet: Fleet;
  readonly #epochs: Epochs;
  readonly #replicas: Replicas;
  readonly #waiting: Waiting;
  /** By the `clientSeq` that the owner sees. */
  readonly #flights = new Map<number, Flight>();
  #lastSeq = 0;

  constructor(fleet: Fleet, epochs: Epochs, replicas: Replicas, waiting: Waiting) {
    this.#fleet = fleet;
    this.#epochs = epochs;
    this.#replicas = replicas;
    this.#waiting = waiting;
    fleet.carrier.live.hear(ACTION, ({ epoch, envelope }, from) => {
      const present = epochs.of(from);
      if (epoch === present) this.#receive(from, withContentOf(from, envelope));
      // Any message of the new epoch has the owner end the old one.
      else if (present && !replicas.find(envelope.channel)) {
        fleet.carrier.live.tell(from, UNFOLLOW, { epoch: present, channel: envelope.channel });
      }
    });
    epochs.onChange((machine, isReachable) => (isReachable ? this.#sendWaiting(machine) : this.#ground(machine)));
  }

  /** What it returns runs in a durable transaction, and throws to reject the action. */
  async prepare(channel: string, remote: Behind & { machine: string }, raw: unknown, from: Dispatched) {
    const { host } = this.#fleet;
    const { machine, chat, kind } = remote;
    const type = textField(raw, "type");
    if (ATTENDANCE.includes(type)) {
      const action = parseClientAction(raw);
      return () => host.ledger.publish({ channel, action, origin: from.origin }, from.origin.clientId);
    }
    const parsed = kind === "chat" && PROMPTS.includes(type) ? parseClientAction(raw) : undefined;
    const prompt =
      parsed && "message" in parsed
        ? { ...parsed, message: await withOwnAttachments(host, machine, parsed.message) }
        : undefined;
    return () => {
      const waiting = this.#waiting.in(chat);
      const removed = type === "chat/pendingMessageRemoved" && waiting.find(({ id }) => id === textField(raw, "id"));
      if (removed && removed.isSent) throw onItsWay(machine);
      if (removed) return this.#withdraw(chat, removed, from.origin);
      const isAway = this.#epochs.of(machine) === undefined;
      const isEdit = prompt && waiting.some(({ id }) => id === toWaiting(prompt, undefined).id);
      if (prompt && (isAway || isEdit)) return this.#keep(machine, chat, prompt, from, { isSent: !isAway });
      if (isAway) throw unreachable(machine);
      if (this.#flights.size >= MAX_UNANSWERED) {
        throw new ProtocolError(ErrorCode.conflict, "Too many actions are waiting for other machines.");
      }
      this.#send({ machine, channel, chat, action: prompt ?? raw ?? {}, from, prompt });
    };
  }

  #send(flight: Flight): void {
    const { machine, channel } = flight;
    const epoch = this.#epochs.of(machine);
    if (epoch === undefined) return;
    const sender = "from" in flight ? { clientName: flight.from.client.name } : { ...flight.waited, late: true };
    const clientSeq = ++this.#lastSeq;
    const action = asKnownTo(machine, flight.action);
    const body = { epoch, channel, clientSeq, action, clientName: sender.clientName, late: "late" in sender };
    this.#fleet.carrier.live.tell(machine, DISPATCH, body);
    this.#flights.set(clientSeq, flight);
  }

  #receive(machine: string, envelope: WireEnvelope): void {
    const { channel, origin, rejectionReason } = envelope;
    const clientSeq = origin?.clientId === clientIdOf(this.#fleet.machine) ? origin.clientSeq : 0;
    const found = this.#flights.get(clientSeq);
    const flight = found?.machine === machine && found.channel === channel ? found : undefined;
    if (flight) this.#flights.delete(clientSeq);
    const sender = flight && "from" in flight ? flight.from.origin : undefined;
    // A chat's new title is echoed to its sender alone.
    const isForAll = rejectionReason === undefined && !(flight?.chat.uri === channel && isTitle(envelope));
    const isApplied = isForAll && this.#replicas.apply(machine, envelope, sender);
    if (flight && "waited" in flight) return this.#settle(flight.chat, flight.waited, rejectionReason);
    if (!flight || !sender || isApplied) return;
    const action = rejectionReason === undefined ? envelope.action : flight.action;
    this.#fleet.host.ledger.publish({ channel, action, origin: sender, rejectionReason }, sender.clientId);
  }

  /** Nobody can say whether these arrived. A message is sent again later, and its id makes that safe. */
  #ground(machine: string): void {
    const { ledger } = this.#fleet.host;
    for (const [clientSeq, flight] of this.#flights) {
      if (flight.machine !== machine) continue;
      this.#flights.delete(clientSeq);
      if (!("from" in flight)) continue;
      const { channel, chat, action, from, prompt } = flight;
      try {
        if (!prompt) throw invalid(`The machine ${machine} became unreachable before it answered.`);
        ledger.transactDurably(() => this.#keep(machine, ledger.chat(chat.id), prompt, from, { isSent: true }));
      } catch (error) {
        const rejectionReason = error instanceof ProtocolError ? error.message : unreachable(machine).message;
        ledger.publish({ channel, action, origin: from.origin, rejectionReason }, from.origin.clientId);
      }
    }
  }

  #keep(
    machine: string,
    chat: Chat,
    prompt: Prompt,
    { client, origin }: Dispatched,
    { isSent }: { isSent: boolean },
  ): void {
    const { ledger } = this.#fleet.host;
    const waiting = { ...toWaiting(prompt, client.name), isSent };
    const { id, message } = waiting;
    this.#refuseIfThere(machine, chat, waiting);
    if ("queuedMessageId" in prompt && prompt.queuedMessageId !== undefined) throw unreachable(machine);
    if (!message.text.trim() && !message.attachments?.length) throw invalid("The message is empty.");
    this.#waiting.put(chat, waiting);
    const shown = { type: "chat/pendingMessageSet", kind: "queued", id, message };
    const isEcho = prompt.type === "chat/pendingMessageSet" && prompt.kind === "queued";
    ledger.publish({ channel: chat.uri, action: shown, origin: isEcho ? origin : undefined });
    if (!isEcho) {
      const rejectionReason = `${ALREADY_RECEIVED}: it waits in the queue until ${machine} can be reached.`;
      ledger.publish({ channel: chat.uri, action: prompt, origin, rejectionReason }, origin.clientId);
    }
    ledger.afterCommit(() => this.#sendWaited(machine, chat, waiting));
  }

  /** A message that the owner has, or may have, could run before a change of it arrived. */
  #refuseIfThere(machine: string, chat: Chat, { id, message, action }: WaitingMessage): void {
    const replica = this.#replicas.find(chat.uri);
    const { queuedMessages = [], steeringMessage } = replica?.is("chat") ? replica.state : {};
    const known = [
      ...this.#waiting.in(chat).flatMap((each) => (each.isSent ? { ...each, steers: steers(each.action) } : [])),
      ...queuedMessages.map((each) => ({ ...each, steers: false })),
      steeringMessage && { ...steeringMessage, steers: true },
    ].find((each) => each?.id === id);
    if (!known) return;
    const isResend = digestOf(known.message) === digestOf(message) && known.steers === steers(action);
    throw isResend ? invalid(`${ALREADY_RECEIVED}: it waits in the queue.`) : onItsWay(machine);
  }

  #sendWaiting(machine: string): void {
    for (const chat of this.#waiting.chatsOn(machine)) {
      const sent = this.#fleet.host.ledger.transactDurably(() => this.#waiting.markSent(chat));
      for (const waited of sent) this.#sendWaited(machine, chat, waited);
    }
  }

  #sendWaited(machine: string, chat: Chat, waited: WaitingMessage): void {
    this.#send({ machine, channel: chat.uri, chat, action: { ...waited.action, message: waited.message }, waited });
  }

  #settle(chat: Chat, waited: WaitingMessage, refusal: string | undefined): void {
    const { ledger } = this.#fleet.host;
    if (this.#waiting.in(chat).every(({ id }) => id !== waited.id)) return;
    ledger.transact(() => {
      if (refusal === undefined || refusal.startsWith(ALREADY_RECEIVED)) return this.#withdraw(chat, waited);
      this.#waiting.put(chat, { ...waited, isSent: false, refusal });
      this.#replicas.find(chat.uri)?.announce();
    });
  }

  /** Leaves the clients with the owner's queue, which may hold the message by now. */
  #withdraw(chat: Chat, { id }: WaitingMessage, origin?: ActionOrigin): void {
    const { ledger } = this.#fleet.host;
    const replica = this.#replicas.find(chat.uri);
    const order = (replica?.is("chat") && replica.state.queuedMessages?.map((each) => each.id)) || [];
    this.#waiting.remove(chat, id);
    const action =
      order.includes(id) && !origin
        ? { type: "chat/queuedMessagesReordered", order }
        : { type: "chat/pendingMessageRemoved", kind: "queued", id };
    ledger.publish({ channel: chat.uri, action, origin });
    replica?.announce();
  }
}

const onItsWay = (machine: string): ProtocolError =>
  invalid(`That message may have reached ${machine}, and can be changed only once that machine has answered.`);

const steers = (action: object): boolean => textField(action, "kind") === "steering";

const isTitle = ({ action }: WireEnvelope): boolean => action.type === "session/titleChanged";
