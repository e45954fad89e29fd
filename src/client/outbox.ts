// The actions that were dispatched and are not yet echoed or rejected.
import type { Envelope } from "../protocol/actions.ts";
import { ALREADY_RECEIVED } from "../protocol/extensions.ts";
import { MAX_FRAME_BYTES } from "../protocol/limits.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import { RejectionError } from "./errors.ts";
import type { Link } from "./link.ts";

const SUSPECT_AFTER_MS = 500;
const GIVE_UP_AFTER_MS = 120_000;

interface Entry {
  channel: string;
  action: object;
  timers: ReturnType<typeof setTimeout>[];
  resolve(): void;
  reject(error: unknown): void;
}

export class Outbox {
  readonly #entries = new Map<number, Entry>();
  readonly #findMissing: (link: Link, channel: string) => Promise<Error | undefined>;
  #link: Link | undefined;
  #nextSeq = 1;

  /** `findMissing` resolves, never rejects, with an error if the channel does not exist. */
  constructor(findMissing: (link: Link, channel: string) => Promise<Error | undefined>) {
    this.#findMissing = findMissing;
  }

  add(channel: string, action: object): Promise<void> {
    return new Promise((resolve, reject) => {
      const clientSeq = this.#nextSeq++;
      refuseOversized({ jsonrpc: "2.0", method: "dispatchAction", params: { channel, clientSeq, action } });
      const entry = { channel, action, timers: [], resolve, reject };
      this.#send(clientSeq, entry);
      this.#entries.set(clientSeq, entry);
    });
  }

  /** Sends all that is unanswered, in its first order, over a new link; or holds it while there is none. */
  use(link: Link | undefined): void {
    this.#link = link;
    for (const [clientSeq, entry] of this.#entries) this.#send(clientSeq, entry);
  }

  acknowledge(clientSeq: number, { rejectionReason }: Envelope): void {
    const isRejected = rejectionReason !== undefined && !rejectionReason.startsWith(ALREADY_RECEIVED);
    this.#settle(clientSeq, isRejected ? new RejectionError(rejectionReason) : undefined);
  }

  close(error: Error): void {
    for (const clientSeq of this.#entries.keys()) this.#settle(clientSeq, error);
  }

  #send(clientSeq: number, entry: Entry): void {
    entry.timers.forEach(clearTimeout);
    const link = this.#link;
    if (!link) return;
    const { channel, action } = entry;
    link.notify("dispatchAction", { channel, clientSeq, action });
    // The protocol drops an action for a channel that does not exist without a word, so silence has to be looked into.
    entry.timers = [
      setTimeout(() => {
        void this.#findMissing(link, channel).then((missing) => missing && this.#settle(clientSeq, missing));
      }, SUSPECT_AFTER_MS),
      setTimeout(
        () => this.#settle(clientSeq, new Error(`The host never answered an action on ${channel}.`)),
        GIVE_UP_AFTER_MS,
      ),
    ];
  }

  #settle(clientSeq: number, error: Error | undefined): void {
    const entry = this.#entries.get(clientSeq);
    if (!entry) return;
    this.#entries.delete(clientSeq);
    entry.timers.forEach(clearTimeout);
    if (error) entry.reject(error);
    else entry.resolve();
  }
}

/** The host would close the connection, and the action would be sent again after every reconnect. */
function refuseOversized(frame: object): void {
  if (new TextEncoder().encode(JSON.stringify(frame)).length <= MAX_FRAME_BYTES) return;
  throw new RejectionError(
    `The host takes at most ${MAX_FRAME_BYTES / MEGABYTE} MB at a time. Put it in a file, and name that.`,
  );
}
