import type { Envelope } from "../protocol/actions.ts";
import type { ParamsOf, Snapshot } from "../protocol/messages.ts";
import { type ChannelAction, type ChannelKind, type ChannelState, reduce } from "../protocol/reducers/index.ts";
import { Listeners } from "./listeners.ts";

export type SubscribeOptions = ParamsOf<"subscribe">;

/** A live copy of one channel's state. */
export interface Subscription<Kind extends ChannelKind> {
  readonly uri: string;
  /** Replaced on each change, never modified. It holds only what the host has confirmed. */
  readonly state: ChannelState<Kind>;
  /** Hears each action once `state` has it. Returns the function that removes the listener. */
  onAction(listener: (action: ChannelAction<Kind>, envelope: Envelope<ChannelAction<Kind>>) => void): () => void;
  /** Hears each new state, also one that a snapshot brings after a reconnect. */
  onChange(listener: (state: ChannelState<Kind>) => void): () => void;
  /** Resolves with the first truthy result, trying the present state first. Rejects if the subscription ends. */
  until<Result>(
    predicate: (state: ChannelState<Kind>) => Result,
    options?: { signal?: AbortSignal },
  ): Promise<Exclude<Result, false | null | undefined | 0 | "">>;
  close(): void;
}

/** The client's side of a subscription. */
export interface Feed {
  readonly uri: string;
  readonly options: SubscribeOptions;
  readonly hasSnapshot: boolean;
  reset(snapshot: Snapshot<unknown>): void;
  apply(envelope: Envelope<unknown>): void;
  end(reason: Error): void;
}

export class LiveSubscription<Kind extends ChannelKind> implements Subscription<Kind>, Feed {
  readonly uri: string;
  readonly options: SubscribeOptions;
  /** Set by the first snapshot, before the subscription is handed out. */
  state!: ChannelState<Kind>;
  readonly #kind: Kind;
  readonly #onEnd: () => void;
  readonly #actions = new Listeners<[ChannelAction<Kind>, Envelope<ChannelAction<Kind>>]>();
  readonly #changes = new Listeners<[ChannelState<Kind>]>();
  readonly #endings = new Listeners<[Error]>();
  #serverSeq = Infinity;
  #endedBy: Error | undefined;

  constructor(kind: Kind, uri: string, options: SubscribeOptions, onEnd: () => void) {
    this.#kind = kind;
    this.uri = uri;
    this.options = options;
    this.#onEnd = onEnd;
  }

  get hasSnapshot(): boolean {
    return this.#serverSeq !== Infinity;
  }

  onAction(listener: (action: ChannelAction<Kind>, envelope: Envelope<ChannelAction<Kind>>) => void): () => void {
    return this.#actions.add(listener);
  }

  onChange(listener: (state: ChannelState<Kind>) => void): () => void {
    return this.#changes.add(listener);
  }

  until<Result>(predicate: (state: ChannelState<Kind>) => Result, { signal }: { signal?: AbortSignal } = {}) {
    type Found = Exclude<Result, false | null | undefined | 0 | "">;
    const removers: (() => void)[] = [];
    return new Promise<Found>((resolve, reject) => {
      const check = (state: ChannelState<Kind>) => {
        try {
          const result = predicate(state);
          if (result) resolve(result as Found);
        } catch (error) {
          reject(error);
        }
      };
      const abort = () => reject(signal?.reason);
      signal?.throwIfAborted();
      check(this.state);
      if (this.#endedBy) throw this.#endedBy;
      signal?.addEventListener("abort", abort);
      removers.push(this.#changes.add(check), this.#endings.add(reject), () =>
        signal?.removeEventListener("abort", abort),
      );
    }).finally(() => removers.forEach((remove) => remove()));
  }

  close(): void {
    this.end(new Error(`The subscription to ${this.uri} is closed.`));
  }

  reset({ state, fromSeq }: Snapshot<ChannelState<Kind>>): void {
    if (this.#endedBy) return;
    this.state = state;
    this.#serverSeq = fromSeq;
    this.#changes.emit(state);
  }

  apply(envelope: Envelope<ChannelAction<Kind>>): void {
    // A replay, or another subscription to the channel, can bring what the snapshot already holds.
    if (envelope.serverSeq <= this.#serverSeq) return;
    const before = this.state;
    this.#serverSeq = envelope.serverSeq;
    this.state = reduce(this.#kind, before, envelope.action);
    this.#actions.emit(envelope.action, envelope);
    if (this.state !== before) this.#changes.emit(this.state);
  }

  end(reason: Error): void {
    if (this.#endedBy) return;
    this.#endedBy = reason;
    this.#onEnd();
    this.#endings.emit(reason);
  }
}
