import { MIGRATIONS } from "../store/migrations.ts";
import type { Chat, Session } from "../store/records.ts";
import { eraseFromCopies } from "../store/upgrade.ts";
import type { Feature } from "./feature.ts";
import type { Host } from "./host.ts";

const PENDING_KEY = "unerased";
const RETRY_MS = 5000;

/**
 * SQLite overwrites the rows that it deletes. This gets them out of the other places that hold them: the log, and the
 * copies from before an upgrade. What is still to do is stored with the deletion, so a crash only puts it off.
 */
export class Erasure implements Feature {
  readonly #host: Host;
  #underWay: Promise<void> | undefined;
  #stopRetrying = () => {};
  #isClosed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  removingChat({ id }: Chat): void {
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
    const { clock, log, search, store } = this.#host;
    this.#stopRetrying();
    try {
      const isPurged = await search.purged();
      if (this.#isClosed) return;
      const isEmptied = store.database.emptyWal();
      eraseFromCopies(store.database.file, MIGRATIONS.length, this.#pending());
      if (isPurged && isEmptied) return store.facts.set(PENDING_KEY, []);
    } catch (error) {
      log.warn({ err: error }, "a deleted session could not be erased yet");
    } finally {
      this.#underWay = undefined;
    }
    this.#stopRetrying = clock.after(RETRY_MS, () => this.#begin());
  }
}
