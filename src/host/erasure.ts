import { MEGABYTE } from "../protocol/sizes.ts";
import { eraseFromCopies, rebuild } from "../store/erasing.ts";
import type { Chat, Session } from "../store/records.ts";
import type { Feature } from "./feature.ts";
import type { Host } from "./host.ts";

/** The sessions and chats that are deleted, but may still be in the log or in a copy. */
const PENDING_KEY = "unerased";
const REBUILD_KEY = "needsRebuild";
const RETRY_MS = 5000;
/** A rebuild blocks the host, for about a second for each 100 MB. */
const REBUILD_BYTES = { whileIdle: 16 * MEGABYTE, whenStopping: 200 * MEGABYTE };

/** Gets a deleted chat's text out of the files. What is still to do is stored with the deletion, and outlasts a crash. */
export class Erasure implements Feature {
  readonly #host: Host;
  #underWay: Promise<void> | undefined;
  #stopRetrying = () => {};
  #isClosed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  removingChat({ id, latest }: Chat): void {
    if (latest) this.#host.store.facts.set(REBUILD_KEY, true);
    this.#add(id);
  }

  removingSession({ id }: Session): void {
    this.#add(id);
  }

  recover(): void {
    if (this.#pending().length > 0) this.#begin();
  }

  /** Resolves when what has been deleted so far is erased, or has had to be put off. */
  async settled(): Promise<void> {
    await this.#underWay;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#stopRetrying();
    this.#rebuild(REBUILD_BYTES.whenStopping);
  }

  #pending(): string[] {
    return this.#host.store.facts.get<string[]>(PENDING_KEY) ?? [];
  }

  #add(id: string): void {
    this.#host.store.facts.set(PENDING_KEY, [...this.#pending(), id]);
    this.#begin();
  }

  #begin(): void {
    this.#host.ledger.afterCommit(() => void (this.#underWay ??= this.#erase()));
  }

  async #erase(): Promise<void> {
    const { clock, ledger, log, search, store } = this.#host;
    this.#stopRetrying();
    const isPurged = await search.purged();
    this.#underWay = undefined;
    if (this.#isClosed) return;
    try {
      eraseFromCopies(store.database, this.#pending());
      if (store.database.emptyWal() && isPurged) {
        store.facts.set(PENDING_KEY, []);
        if (ledger.activeSessions === 0) this.#rebuild(REBUILD_BYTES.whileIdle);
        return;
      }
    } catch (error) {
      log.warn({ err: error }, "a deleted session could not be erased yet");
    }
    this.#stopRetrying = clock.after(RETRY_MS, () => ledger.guarded(() => this.#begin()));
  }

  #rebuild(maxBytes: number): void {
    const { database, facts } = this.#host.store;
    this.#host.ledger.guarded(() => {
      const isDue = !database.fault && facts.get(REBUILD_KEY) && this.#pending().length === 0;
      if (isDue && rebuild(database, maxBytes)) facts.set(REBUILD_KEY, false);
    });
  }
}
