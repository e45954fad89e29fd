import { deferred } from "./deferred.ts";

export interface Clock {
  /** The time of day, which may jump either way. */
  now(): number;
  /** For measuring how long something took while a timer was set. It never jumps, and stands still during a sleep. */
  awakeMs(): number;
  /** Counts time awake. Returns the function that calls it off. */
  after(delayMs: number, callback: () => void): () => void;
}

/** A timer looks at the clock this often, so a much longer gap between two looks was a sleep. */
const STEP_MS = 1000;
const SLEEP_MS = 2 * STEP_MS;

class SystemClock implements Clock {
  #awakeMs = 0;
  #lookedAtMs = performance.now();

  now(): number {
    return Date.now();
  }

  awakeMs(): number {
    const nowMs = performance.now();
    const gapMs = nowMs - this.#lookedAtMs;
    this.#lookedAtMs = nowMs;
    if (gapMs > 0 && gapMs < SLEEP_MS) this.#awakeMs += gapMs;
    return this.#awakeMs;
  }

  after(delayMs: number, callback: () => void): () => void {
    const dueMs = this.awakeMs() + delayMs;
    let timer: NodeJS.Timeout;
    const wait = (leftMs: number) => void (timer = setTimeout(look, Math.min(leftMs, STEP_MS)).unref());
    const look = () => {
      const leftMs = dueMs - this.awakeMs();
      if (leftMs > 0) wait(leftMs);
      else callback();
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  }
}

export const systemClock: Clock = new SystemClock();

export const timestamp = (clock: Clock): string => new Date(clock.now()).toISOString();

/** Settles as `work` does, or as `late` does once the time is up. */
export function within<T>(clock: Clock, delayMs: number, work: Promise<T>, late: () => T): Promise<T> {
  const expiry = deferred<void>();
  const cancel = clock.after(delayMs, expiry.resolve);
  return Promise.race([work, expiry.promise.then(late)]).finally(cancel);
}
