// One channel of another machine's, kept here while clients follow it, and sent on under this host's own numbers.
import { isDeepStrictEqual } from "node:util";
import type { Host } from "../../host/host.ts";
import type { ActionOrigin } from "../../protocol/actions.ts";
import { type ChannelAction, type ChannelState, reduce } from "../../protocol/reducers/index.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import type { RelayedKind } from "./channels.ts";
import { type Circumstances, VIEWS, withLastTurns } from "./views.ts";
import type { WireEnvelope } from "./wire.ts";

/** Every subscription fetches its own snapshot, so these serve only a client that comes while the owner is away. */
const KEPT_TURNS = 200;

interface Surroundings {
  host: Host;
  circumstances(): Circumstances;
  /** Has the subscribers reconnect to a snapshot. */
  restart(): void;
}

export class Replica<Kind extends RelayedKind = RelayedKind> {
  readonly uri: string;
  readonly kind: Kind;
  /** As the owner has it. */
  state: ChannelState<Kind>;
  /** The owner's number of the last action in `state`. Absent while that is a placeholder. */
  seq: number | undefined;
  /** It has caught up in the present epoch, so each action follows on from `state`. */
  isLive = false;
  readonly #around: Surroundings;

  constructor(uri: string, kind: Kind, chat: Chat, around: Surroundings) {
    this.uri = uri;
    this.kind = kind;
    this.#around = around;
    this.state = VIEWS[kind].placeholder(around.host, chat);
    around.restart(); // nothing was sent on while there was no replica, so no replay can cover that time
  }

  shown(lastTurns?: number): object {
    return VIEWS[this.kind].state(this.state, this.#around.circumstances(), lastTurns);
  }

  is<Wanted extends RelayedKind>(kind: Wanted): this is Replica<Wanted> {
    return (this.kind as RelayedKind) === kind;
  }

  /** `origin` is the client here that dispatched it, if one did. */
  apply({ action: raw, serverSeq }: WireEnvelope, origin?: ActionOrigin): void {
    const action = raw as JsonObject & ChannelAction<Kind>;
    this.state = reduce(this.kind, this.state, action);
    this.seq = serverSeq;
    if (action.type === "chat/turnStarted" && this.is("chat")) trim(this);
    this.publish(VIEWS[this.kind].action(action, this.#around.circumstances()), origin);
  }

  /** Takes a snapshot of the owner's. */
  reset(raw: JsonObject, fromSeq: number): void {
    const state = raw as JsonObject & ChannelState<Kind>;
    // Before anything is changed, since it throws on a state that is none.
    VIEWS[this.kind].state(state, this.#around.circumstances());
    const [before, after] = [turnsOf(this.state), turnsOf(state)];
    const isSame = this.isLive || isDeepStrictEqual(gist(this.state), gist(state));
    // Several clients may be about to take their snapshots, each of its own length.
    if (!isSame || after >= before) this.state = state;
    this.seq = fromSeq;
    if (isSame) return;
    if (!this.is("changeset")) return this.#around.restart();
    const { files, operations } = this.state;
    this.publish({ type: "changeset/contentChanged", files, operations });
  }

  /** Tells the subscribers how things stand with the owner. */
  announce(): void {
    for (const action of VIEWS[this.kind].news(this.state, this.#around.circumstances())) this.publish(action);
  }

  publish(action: ChannelAction<RelayedKind>, origin?: ActionOrigin): void {
    this.#around.host.ledger.publish({ channel: this.uri, action, origin });
  }
}

function trim(replica: Replica<"chat">): void {
  replica.state = withLastTurns(replica.state, KEPT_TURNS);
}

const turnsOf = (state: ChannelState<RelayedKind>): number => ("turns" in state ? state.turns.length : 0);

/** For comparing two states, whichever part of the history each holds and however its fields were made. */
const gist = (state: ChannelState<RelayedKind>): unknown =>
  JSON.parse(JSON.stringify("turns" in state ? { ...withLastTurns(state, 1), title: undefined } : state));
