// A client's subscriptions, by channel. The host knows of one for each channel, however many there are here.
import type { Envelope } from "../protocol/actions.ts";
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import type { Snapshot } from "../protocol/messages.ts";
import type { Link } from "./link.ts";
import type { Feed } from "./subscription.ts";

export class Feeds {
  readonly #byChannel = new Map<string, Set<Feed>>();

  add(feed: Feed): void {
    this.#byChannel.set(feed.uri, (this.#byChannel.get(feed.uri) ?? new Set<Feed>()).add(feed));
  }

  remove(feed: Feed, link: Link | undefined): void {
    const feeds = this.#byChannel.get(feed.uri);
    feeds?.delete(feed);
    if (feeds?.size === 0) this.#byChannel.delete(feed.uri);
    this.#unsubscribeIfUnused(link, feed.uri);
  }

  /** Those that have a state to bring up to date after a reconnect. */
  started(): Feed[] {
    return [...this.#byChannel.values()].flatMap((feeds) => [...feeds].filter((feed) => feed.hasSnapshot));
  }

  async load(link: Link, feed: Feed): Promise<void> {
    await link.request("subscribe", { ...feed.options, channel: feed.uri }, ({ snapshot }) => feed.reset(snapshot));
  }

  apply(envelope: Envelope): void {
    for (const feed of this.#byChannel.get(envelope.channel) ?? []) feed.apply(envelope);
  }

  reset(snapshot: Snapshot): void {
    for (const feed of this.#byChannel.get(snapshot.resource) ?? []) feed.reset(snapshot);
  }

  endMissing(channel: string): void {
    const gone = new ProtocolError(ErrorCode.sessionNotFound, `${channel} no longer exists.`);
    for (const feed of this.#byChannel.get(channel) ?? []) feed.end(gone);
  }

  endAll(reason: Error): void {
    for (const feeds of this.#byChannel.values()) for (const feed of feeds) feed.end(reason);
  }

  /** Resolves with the host's refusal if it has no such channel. */
  async findMissing(link: Link, channel: string): Promise<Error | undefined> {
    const [feed] = this.#byChannel.get(channel) ?? [];
    try {
      await link.request("subscribe", { ...feed?.options, channel, view: { turns: 1 } });
      this.#unsubscribeIfUnused(link, channel);
      return undefined;
    } catch (error) {
      return error instanceof ProtocolError ? error : undefined;
    }
  }

  #unsubscribeIfUnused(link: Link | undefined, channel: string): void {
    if (!this.#byChannel.has(channel)) link?.notify("unsubscribe", { channel });
  }
}
