import { MEGABYTE } from "../protocol/sizes.ts";
import { Eraser } from "../store/erasing.ts";
import type { Chat, Session } from "../store/records.ts";
import { within } from "./clock.ts";
import type { Feature } from "./feature.ts";
import type { Host } from "./host.ts";

/** The sessions and chats that are deleted, but may still be in the log or in a copy. */
const PENDING_KEY = "unerased";
const SWEEP_KEY = "needsSweep";
const RETRY_MS = 5000;
/** Larger files are swept after the deletion has been answered. */
const AWAITED_SWEEP_BYTES = 64 * MEGABYTE;
/** After that, a stopping host leaves its sweep to the next. */
const CLOSE_MS = 3000;

/** Gets a deleted chat's text out of the files. What is still to do is stored with the deletion, and outlasts a crash. */
export class Erasure implements Feature {
  readonly #host: Host;
  readonly #closing = new AbortController();
  #madeEraser: Eraser | undefined;
  #underWay: Promise<void> | undefined;
  #sweeps = Promise.resolve();
  /** One that has yet to start serves every deletion until it does. */
  #isSweepWaiting = false;
  #stopRetrying = () => {};

  constructor(host: Host) {
    this.#host = host;
  }

  removingChat({ id, latest, state }: Chat): void {
    this.#add(id, Boolean(latest ?? state.draft));
  }

  removingSession({ id, listed }: Session): void {
    this.#add(id, listed);
  }

  recover(): void {
    if (this.#pending().length > 0 || this.#host.store.facts.get(SWEEP_KEY)) this.#begin();
  }

  /** Resolves when what has just been deleted is erased, or has had to be put off. */
  async settled(): Promise<void> {
    await this.#underWay;
  }

  async close(): Promise<void> {
    await within(this.#host.clock, CLOSE_MS, this.#sweeps, () => {});
    this.#closing.abort();
    this.#stopRetrying();
    await this.#sweeps;
  }

  get #eraser(): Eraser {
    return (this.#madeEraser ??= new Eraser(this.#host.store.database));
  }

  #pending(): string[] {
    return this.#host.store.facts.get<string[]>(PENDING_KEY) ?? [];
  }

  /** Clients delete many sessions that they never used, and those need no sweep. */
  #add(id: string, hadText: boolean): void {
    const { facts } = this.#host.store;
    facts.set(PENDING_KEY, [...this.#pending(), id]);
    if (hadText) facts.set(SWEEP_KEY, true);
    this.#begin();
  }

  #begin(): void {
    this.#host.ledger.afterCommit(() => void (this.#underWay ??= this.#attempt(() => this.#erase())));
  }

  async #erase(): Promise<boolean> {
    const { search, store } = this.#host;
    this.#stopRetrying();
    const isPurged = await search.purged().finally(() => (this.#underWay = undefined));
    if (this.#closing.signal.aborted) return false;
    this.#eraser.removeFromCopies(this.#pending());
    if (!this.#eraser.emptyWal() || !isPurged) return false;
    store.facts.set(PENDING_KEY, []);
    if (!store.facts.get(SWEEP_KEY)) return true;
    if (!this.#isSweepWaiting) this.#sweeps = this.#sweeps.then(() => this.#attempt(() => this.#sweep()));
    this.#isSweepWaiting = true;
    if (this.#eraser.bytes <= AWAITED_SWEEP_BYTES) await this.#sweeps;
    return true;
  }

  async #sweep(): Promise<boolean> {
    const { facts, search } = this.#host.store;
    this.#isSweepWaiting = false;
    if (!(await this.#eraser.sweep(this.#closing.signal, () => search.release()))) return false;
    if (!this.#isSweepWaiting && this.#pending().length === 0) facts.set(SWEEP_KEY, false);
    return true;
  }

  /** Unless `step` resolves with true, it all begins again in a while. */
  async #attempt(step: () => Promise<boolean>): Promise<void> {
    const { clock, ledger, log } = this.#host;
    try {
      if (await step()) return;
    } catch (error) {
      log.warn({ err: error }, "a deleted session could not be erased yet");
    }
    this.#stopRetrying();
    if (this.#closing.signal.aborted) return;
    this.#stopRetrying = clock.after(RETRY_MS, () => ledger.guarded(() => this.#begin()));
  }
}
