import { deferred } from "./deferred.ts";

export interface Clock {
  now(): number;
  /** Returns the function that calls it off. */
  after(delayMs: number, callback: () => void): () => void;
}

/** Past this, `setTimeout` fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, Math.min(delayMs, LONGEST_DELAY_MS)).unref();
    return () => clearTimeout(timer);
  },
};

export const timestamp = (clock: Clock): string => new Date(clock.now()).toISOString();

/** Settles as `work` does, or as `late` does once the time is up. */
export function within<T>(clock: Clock, delayMs: number, work: Promise<T>, late: () => T): Promise<T> {
  const expiry = deferred<void>();
  const cancel = clock.after(delayMs, expiry.resolve);
  return Promise.race([work, expiry.promise.then(late)]).finally(cancel);
}
