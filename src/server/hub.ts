import type { Audience, Broadcast } from "../host/audience.ts";
import type { Envelope } from "../protocol/actions.ts";
import { ROOT_CHANNEL } from "../protocol/identity.ts";
import { textField } from "../protocol/json.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import { ReplayLog } from "./replay-log.ts";

export interface Subscription {
  /** That of the snapshot that the client was given. */
  fromSeq: number;
  maxLatencyMs?: number;
  lastTurns?: number;
}

/** A connected client, as far as fan-out is concerned. */
export interface Listener {
  readonly clientId: string;
  readonly subscriptions: Map<string, Subscription>;
  push(frame: Buffer): void;
  unreadBytes(): number;
  drop(): void;
}

/** Sends each committed change to those who follow its channel, serialised once for all of them. */
export class Hub implements Audience {
  readonly replayLog = new ReplayLog();
  readonly #byChannel = new Map<string, Set<Listener>>();
  readonly #byClient = new Map<string, Set<Listener>>();

  join(listener: Listener): void {
    addTo(this.#byClient, listener.clientId, listener);
  }

  /** Its subscriptions stay on it, for a reconnect to take over. */
  leave(listener: Listener): void {
    removeFrom(this.#byClient, listener.clientId, listener);
    for (const channel of listener.subscriptions.keys()) removeFrom(this.#byChannel, channel, listener);
  }

  isConnected(clientId: string): boolean {
    return this.#byClient.has(clientId);
  }

  hasSubscribers(channel: string): boolean {
    return this.#byChannel.has(channel);
  }

  subscribe(listener: Listener, channel: string, subscription: Subscription): void {
    listener.subscriptions.set(channel, subscription);
    addTo(this.#byChannel, channel, listener);
  }

  unsubscribe(listener: Listener, channel: string): void {
    listener.subscriptions.delete(channel);
    removeFrom(this.#byChannel, channel, listener);
  }

  maxLatencyMs(channel: string): number | undefined {
    let lowest: number | undefined;
    for (const listener of this.#byChannel.get(channel) ?? []) {
      const wanted = listener.subscriptions.get(channel)?.maxLatencyMs;
      if (wanted !== undefined && wanted < (lowest ?? Infinity)) lowest = wanted;
    }
    return lowest;
  }

  unreadBytes(channel: string): number {
    return Math.max(0, ...[...(this.#byChannel.get(channel) ?? [])].map((listener) => listener.unreadBytes()));
  }

  send(broadcasts: Broadcast[]): void {
    for (const broadcast of broadcasts) {
      if (broadcast.kind === "action") this.#sendAction(shortenRejected(broadcast.envelope), broadcast.only);
      else if (broadcast.kind === "closed") this.#close(broadcast.channel);
      else this.#notifyRoot(broadcast.method, broadcast.params);
    }
  }

  /** For a state that no actions lead to. AHP can bring a client a new snapshot only when it reconnects. */
  restart(channel: string, serverSeq: number): void {
    this.replayLog.forget(channel, serverSeq);
    for (const listener of this.#byChannel.get(channel) ?? []) listener.drop();
  }

  #sendAction(envelope: Envelope<unknown>, only: string | undefined): void {
    const frame = notification("action", envelope);
    this.replayLog.add(envelope, only, frame.length);
    const subscribers = only === undefined ? this.#byChannel.get(envelope.channel) : undefined;
    for (const listener of subscribers ?? []) listener.push(frame);
    // Dispatching needs no subscription, so the sender is owed its echo either way.
    const addressee = only ?? envelope.origin?.clientId;
    for (const listener of (addressee !== undefined && this.#byClient.get(addressee)) || []) {
      if (!subscribers?.has(listener)) listener.push(frame);
    }
  }

  #notifyRoot(method: string, params: object): void {
    const listeners = this.#byChannel.get(ROOT_CHANNEL);
    if (!listeners) return;
    const frame = notification(method, { channel: ROOT_CHANNEL, ...params });
    for (const listener of listeners) listener.push(frame);
  }

  #close(channel: string): void {
    for (const listener of this.#byChannel.get(channel) ?? []) this.unsubscribe(listener, channel);
    this.replayLog.forget(channel);
  }
}

/** The whole of a huge action could get its sender dropped with the rejection unread, and it would send it again. */
function shortenRejected(envelope: Envelope<unknown>): Envelope<unknown> {
  const { rejectionReason, action } = envelope;
  if (rejectionReason === undefined || JSON.stringify(action).length <= MEGABYTE) return envelope;
  return { ...envelope, action: { type: textField(action, "type") } };
}

const notification = (method: string, params: object): Buffer =>
  Buffer.from(JSON.stringify({ jsonrpc: "2.0", method, params }));

function addTo(index: Map<string, Set<Listener>>, key: string, listener: Listener): void {
  index.set(key, (index.get(key) ?? new Set<Listener>()).add(listener));
}

function removeFrom(index: Map<string, Set<Listener>>, key: string, listener: Listener): void {
  const listeners = index.get(key);
  listeners?.delete(listener);
  if (listeners?.size === 0) index.delete(key);
}
