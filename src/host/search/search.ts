import { setImmediate as nextTick } from "node:timers/promises";
import type { SearchPage } from "../../protocol/requests/history.ts";
import { Errand } from "../../store/schema/search.ts";
import type { Feature } from "../feature.ts";
import type { Host } from "../host.ts";
import { Lanes } from "../lanes.ts";

/** Lets the turns that end close together be indexed together, and start-up finish first. */
const WAKE_DELAY_MS = 2000;
/** How long a search waits for a large backlog before it answers from what there is. */
const PATIENCE_MS = 1000;

/** Keeps the search index in step with the turns, in slices between which everything else runs. */
export class Search implements Feature {
  readonly #host: Host;
  readonly #slices = new Lanes();
  #cancelWake: (() => void) | undefined;
  #isClosed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  /** Has the whole backlog worked off, starting soon. */
  wake(): void {
    this.#cancelWake ??= this.#host.clock.after(WAKE_DELAY_MS, () => {
      void this.#workWhile(() => true).then(() => (this.#cancelWake = undefined));
    });
  }

  /** Resolves with nothing if the index now holds everything, and otherwise with why not. */
  async catchUp(): Promise<SearchPage["indexing"]> {
    const { clock, store } = this.#host;
    const deadline = clock.now() + PATIENCE_MS;
    if (!(await this.#workWhile(() => clock.now() < deadline))) return "failed";
    if (!store.search.next()) return undefined;
    this.wake();
    return "underWay";
  }

  /** Resolves with whether the words of all that has been deleted have left the index. */
  async purged(): Promise<boolean> {
    const isRemoval = (errand: number) => errand === Errand.remove;
    await this.#workWhile(isRemoval);
    await this.#host.store.search.release();
    // More may have been deleted during that wait.
    return this.#workWhile(isRemoval);
  }

  async afterTurn(): Promise<void> {
    this.wake();
  }

  recover(): void {
    if (this.#host.store.search.next()) this.wake();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#cancelWake?.();
    await this.#host.store.search.release();
  }

  /** False if it was cut short, as by a full disk. The backlog is still there for the next try. */
  async #workWhile(isWanted: (errand: number) => boolean): Promise<boolean> {
    const { store, log } = this.#host;
    const hasWork = () => {
      const item = this.#isClosed ? undefined : store.search.next();
      return item !== undefined && isWanted(item.errand);
    };
    try {
      while (hasWork()) {
        const { indexSlice } = await import("./indexing.ts");
        // However many callers wait, one slice runs in each round of the event loop.
        await this.#slices.run("index", async () => {
          await nextTick();
          if (hasWork()) indexSlice(this.#host);
        });
      }
      return !this.#isClosed;
    } catch (error) {
      log.error({ err: error }, "the search index could not be brought up to date");
      return false;
    }
  }
}
