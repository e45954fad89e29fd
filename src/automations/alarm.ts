import type { Host } from "../host/host.ts";

/** Timers do not count the time for which the machine sleeps, nor notice that its clock is set. */
const LONGEST_WAIT_MS = 30_000;

/** Calls `ring` when the clock reaches a time, and every so often until then. */
export class Alarm {
  readonly #host: Host;
  readonly #nextMs: () => number | undefined;
  readonly #ring: () => void;
  #cancel = () => {};
  #closed = false;

  constructor(host: Host, nextMs: () => number | undefined, ring: () => void) {
    this.#host = host;
    this.#nextMs = nextMs;
    this.#ring = ring;
  }

  /** Call it whenever `nextMs` may have changed. */
  set(): void {
    this.#cancel();
    const { clock, ledger } = this.#host;
    const atMs = this.#closed ? undefined : this.#nextMs();
    if (atMs === undefined) return;
    // A time that has passed is still there only if it could not be dealt with, as on a full disk.
    const delayMs = atMs > clock.now() ? atMs - clock.now() : 1000;
    this.#cancel = clock.after(Math.min(delayMs, LONGEST_WAIT_MS), () => {
      ledger.guarded(this.#ring);
      ledger.guarded(() => this.set());
    });
  }

  close(): void {
    this.#closed = true;
    this.#cancel();
  }
}
