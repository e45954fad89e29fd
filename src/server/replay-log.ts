import type { Envelope } from "../protocol/actions.ts";
import { MEGABYTE } from "../protocol/sizes.ts";

const MAX_BYTES = 4 * MEGABYTE;

type Entry = { serverSeq: number; bytes: number } & (
  { envelope: Envelope<unknown>; only?: string } | { closed: string }
);

/** The latest actions, for clients that reconnect. */
export class ReplayLog {
  #entries: Entry[] = [];
  #bytes = 0;
  #lastSeq = 0;
  #droppedThroughSeq = 0;

  add(envelope: Envelope<unknown>, only: string | undefined, bytes: number): void {
    this.#lastSeq = envelope.serverSeq;
    this.#append({ serverSeq: envelope.serverSeq, bytes, envelope, only });
  }

  /** Notes that a channel was deleted. If another takes its URI, no replay may join the two. */
  forget(channel: string, lastSeq = this.#lastSeq): void {
    this.#append({ serverSeq: lastSeq + 1, bytes: channel.length, closed: channel });
  }

  /** What one client has missed, given each channel's snapshot. Absent when only fresh snapshots can catch it up. */
  since(lastSeenSeq: number, clientId: string, fromSeqs: Map<string, number>): Envelope<unknown>[] | undefined {
    if (lastSeenSeq < this.#droppedThroughSeq) return undefined;
    const missed: Envelope<unknown>[] = [];
    for (const entry of this.#entries) {
      if (entry.serverSeq <= lastSeenSeq) continue;
      if ("closed" in entry) {
        if (fromSeqs.has(entry.closed)) return undefined;
        continue;
      }
      const { envelope, only } = entry;
      const fromSeq = fromSeqs.get(envelope.channel);
      const isForClient =
        only === undefined ? fromSeq !== undefined || envelope.origin?.clientId === clientId : only === clientId;
      if (isForClient && entry.serverSeq > (fromSeq ?? 0)) missed.push(envelope);
    }
    return missed;
  }

  #append(entry: Entry): void {
    this.#entries.push(entry);
    this.#bytes += entry.bytes;
    if (this.#bytes <= MAX_BYTES) return;
    // A quarter at a time, so that the array is seldom copied.
    let dropped = 0;
    for (const oldest of this.#entries) {
      if (this.#bytes <= MAX_BYTES * 0.75) break;
      dropped++;
      this.#bytes -= oldest.bytes;
      this.#droppedThroughSeq = oldest.serverSeq;
    }
    this.#entries = this.#entries.slice(dropped);
  }
}
