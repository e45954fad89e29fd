// Follows the channels of other machines that clients here follow, and catches them up after every break.
import { within } from "../../host/clock.ts";
import { deferred } from "../../host/deferred.ts";
import type { ActionOrigin } from "../../protocol/actions.ts";
import { ProtocolError } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import type { Fleet } from "../fleet.ts";
import { type Behind, withContentOf } from "./channels.ts";
import type { Epochs } from "./epochs.ts";
import { Replica } from "./replica.ts";
import type { Switchboard } from "./switchboard.ts";
import type { WaitingMessage } from "./waiting.ts";
import { FOLLOW, type Followed, FOLLOWED, UNFOLLOW, type WireEnvelope } from "./wire.ts";

/** A subscription holds up its client's later messages, so past this it starts with what is known, and catches up. */
const PATIENCE_MS = 5000;

type Remote = Behind & { machine: string };

interface Entry {
  replica: Replica;
  machine: string;
  chat: Pick<Chat, "id" | "sessionId">;
  /** Those of the latest subscription. */
  params: JsonObject;
  /** One for each `FOLLOW` that is still to be answered, oldest first. */
  answers: ((refusal?: ProtocolError) => void)[];
  /** How many clients are about to subscribe. */
  holds: number;
}

export class Replicas {
  readonly #fleet: Fleet;
  readonly #epochs: Epochs;
  readonly #switchboard: Switchboard;
  readonly #waitingIn: (chat: Entry["chat"]) => WaitingMessage[];
  readonly #entries = new Map<string, Entry>();

  constructor(
    fleet: Fleet,
    epochs: Epochs,
    switchboard: Switchboard,
    waitingIn: (chat: Entry["chat"]) => WaitingMessage[],
  ) {
    this.#fleet = fleet;
    this.#epochs = epochs;
    this.#switchboard = switchboard;
    this.#waitingIn = waitingIn;
    fleet.carrier.live.hear(FOLLOWED, ({ epoch, channel, outcome }, from) => {
      const entry = this.#entries.get(channel);
      if (entry?.machine === from && epoch === epochs.of(from)) this.#followed(entry, withContentOf(from, outcome));
    });
    epochs.onChange((machine) => {
      for (const entry of this.#entries.values()) if (entry.machine === machine) this.#renew(entry);
    });
  }

  find(uri: string): Replica | undefined {
    return this.#entries.get(uri)?.replica;
  }

  /** The session that lists a chat of which this host has yet to hear from the board. */
  sessionListing(chat: string): string | undefined {
    for (const { replica } of this.#entries.values()) {
      if (replica.is("session") && replica.state.chats.some(({ resource }) => resource === chat)) return replica.uri;
    }
    return undefined;
  }

  /** Has the owner see the subscription as its own, since some channels are worked out afresh for each. */
  async open(uri: string, remote: Remote, params?: JsonObject): Promise<void> {
    const { clock } = this.#fleet.host;
    const entry = this.#entry(uri, remote);
    entry.params = params ?? entry.params;
    entry.holds++;
    const answer = deferred<ProtocolError | undefined>();
    this.#follow(entry, undefined, answer.resolve);
    const refusal = await within(clock, PATIENCE_MS, answer.promise, () => undefined);
    // A handshake may still be waiting for its other channels.
    clock.after(params ? 0 : PATIENCE_MS, () => {
      entry.holds--;
      this.releaseIfUnused(uri);
    });
    if (refusal) throw refusal;
  }

  snapshot(uri: string, remote: Remote, lastTurns?: number): object {
    if (!this.#entries.has(uri)) this.#follow(this.#entry(uri, remote));
    return this.#entry(uri, remote).replica.shown(lastTurns);
  }

  /** Returns false if the channel has no replica to take the action. */
  apply(machine: string, envelope: WireEnvelope, origin?: ActionOrigin): boolean {
    const entry = this.#entries.get(envelope.channel);
    if (entry?.machine !== machine || !entry.replica.isLive) return false;
    entry.replica.apply(envelope, origin);
    return true;
  }

  releaseIfUnused(uri: string): void {
    const entry = this.#entries.get(uri);
    if (!entry || entry.holds > 0 || this.#fleet.host.options.audience.hasSubscribers(uri)) return;
    // Its answer would be taken for that of a later subscription.
    if (entry.answers.length === 0) this.#release(entry);
  }

  /** Call it in the transaction that removes the chat's stand-in. */
  removeChat(id: ChatId): void {
    const { ledger } = this.#fleet.host;
    for (const entry of this.#entries.values()) {
      if (entry.chat.id !== id) continue;
      ledger.closeChannel(entry.replica.uri);
      ledger.afterCommit(() => this.#release(entry));
    }
  }

  /** Whichever relay takes over knows nothing of what these clients hold. */
  close(): void {
    for (const uri of this.#entries.keys()) this.#switchboard.restart(uri);
    this.#entries.clear();
  }

  #entry(uri: string, { kind, chat, machine }: Remote): Entry {
    const old = this.#entries.get(uri);
    if (old) return old;
    const replica = new Replica(uri, kind, chat, {
      host: this.#fleet.host,
      restart: () => this.#switchboard.restart(uri),
      circumstances: () => ({
        machine,
        isReachable: this.#epochs.of(machine) !== undefined,
        waiting: kind === "chat" ? this.#waitingIn(chat) : [],
      }),
    });
    const entry = { replica, machine, chat, params: {}, answers: [], holds: 0 };
    this.#entries.set(uri, entry);
    return entry;
  }

  #follow(
    { replica, machine, params, answers }: Entry,
    since?: number,
    answer: Entry["answers"][number] = () => {},
  ): void {
    const epoch = this.#epochs.of(machine);
    if (epoch === undefined) return answer();
    answers.push(answer);
    this.#fleet.carrier.live.tell(machine, FOLLOW, { epoch, channel: replica.uri, params, since });
  }

  #followed(entry: Entry, outcome: Followed): void {
    const { replica, answers } = entry;
    const answer = answers.shift();
    if ("code" in outcome) answer?.(new ProtocolError(outcome.code, outcome.message));
    else {
      const wasLive = replica.isLive;
      if ("state" in outcome) replica.reset(outcome.state, outcome.fromSeq);
      else for (const envelope of outcome.missed) if (isForAll(envelope)) replica.apply(envelope);
      replica.seq = outcome.fromSeq;
      replica.isLive = true;
      if (!wasLive) replica.announce();
      answer?.();
    }
    this.releaseIfUnused(replica.uri);
  }

  #renew(entry: Entry): void {
    const { replica, machine, answers } = entry;
    replica.isLive = false;
    for (const answer of answers.splice(0)) answer();
    if (this.#epochs.of(machine) === undefined) replica.announce();
    // The owner sends no actions on a changeset while nobody follows it.
    else this.#follow(entry, replica.kind === "changeset" ? undefined : replica.seq);
    this.releaseIfUnused(replica.uri);
  }

  #release({ replica, machine }: Entry): void {
    const epoch = this.#epochs.of(machine);
    this.#entries.delete(replica.uri);
    if (epoch !== undefined) this.#fleet.carrier.live.tell(machine, UNFOLLOW, { epoch, channel: replica.uri });
  }
}

const isForAll = ({ rejectionReason }: WireEnvelope): boolean => rejectionReason === undefined;
