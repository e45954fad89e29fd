// One subscription for each channel that any view shows, however many do.
import type { ChannelKind, ChannelState, Client, SubscribeOptions, Subscription } from "hostler/client";
import { Store } from "../ui/store.ts";

/** It has neither state nor error while it loads. */
export interface Channel<Kind extends ChannelKind> {
  state?: ChannelState<Kind>;
  error?: Error;
  subscription?: Subscription<Kind>;
}

/** Going to another tab and back should not load a chat again. */
const LINGER_MS = 5000;

class SharedChannel<Kind extends ChannelKind> {
  readonly store = new Store<Channel<Kind>>({});
  readonly #opened: Promise<Subscription<Kind>>;
  readonly #forget: () => void;
  #users = 0;
  #closing?: ReturnType<typeof setTimeout>;

  constructor(opened: Promise<Subscription<Kind>>, forget: () => void) {
    this.#opened = opened;
    this.#forget = forget;
    this.#follow().catch((error: Error) => this.store.set({ error }));
  }

  use(listener: () => void): () => void {
    this.#users++;
    clearTimeout(this.#closing);
    const unsubscribe = this.store.subscribe(listener);
    return () => {
      unsubscribe();
      if (--this.#users > 0) return;
      if (this.store.get().error) this.#close();
      else this.#closing = setTimeout(() => this.#close(), LINGER_MS);
    };
  }

  /** The host sends nothing more on a channel that has gone, and does not say so there. */
  end(error: Error): void {
    this.store.set({ error });
  }

  async #follow(): Promise<void> {
    const subscription = await this.#opened;
    // It is told of each state, and rejects when the channel has gone.
    await subscription.until((state) => this.store.set({ state, subscription }));
  }

  #close(): void {
    this.#forget();
    this.#opened.then(
      (subscription) => subscription.close(),
      () => {}, // it never opened
    );
  }
}

const LOADING = {};

export class Channels {
  readonly #client: Client;
  /** A key holds its channel's kind. */
  readonly #open = new Map<string, unknown>();

  constructor(client: Client) {
    this.#client = client;
    client.onNotification("root/sessionRemoved", ({ session }) =>
      this.#find(keyOf("session", session))?.end(new Error("The session has been deleted.")),
    );
  }

  /** For `useSyncExternalStore`. The channel is opened by its first subscriber. */
  source<Kind extends ChannelKind>(kind: Kind, uri: string | undefined, options?: SubscribeOptions) {
    const key = keyOf(kind, uri, options);
    const find = () => this.#find<Kind>(key);
    return {
      get: (): Channel<Kind> => find()?.store.get() ?? LOADING,
      subscribe: (listener: () => void): (() => void) => {
        if (uri === undefined) return () => {};
        const channel =
          find() ?? new SharedChannel(this.#client.subscribe(kind, uri, options), () => this.#open.delete(key));
        this.#open.set(key, channel);
        return channel.use(listener);
      },
    };
  }

  #find<Kind extends ChannelKind>(key: string) {
    return this.#open.get(key) as SharedChannel<Kind> | undefined;
  }
}

const keyOf = (kind: ChannelKind, uri?: string, options?: SubscribeOptions): string =>
  JSON.stringify([kind, uri, options]);
