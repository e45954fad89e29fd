import { afterAwake, awakeMs } from "../config/awake-time.ts";
import { deferred } from "./deferred.ts";

export interface Clock {
  /** The time of day, which may jump either way. */
  now(): number;
  /** For measuring how long something took while a timer was set. It never jumps, and stands still during a sleep. */
  awakeMs(): number;
  /** Counts time awake. Returns the function that calls it off. */
  after(delayMs: number, callback: () => void): () => void;
}

export const systemClock: Clock = { now: () => Date.now(), awakeMs, after: afterAwake };

export const timestamp = (clock: Clock): string => new Date(clock.now()).toISOString();

/** Settles as `work` does, or as `late` does once the time is up. */
export function within<T>(clock: Clock, delayMs: number, work: Promise<T>, late: () => T): Promise<T> {
  const expiry = deferred<void>();
  const cancel = clock.after(delayMs, expiry.resolve);
  return Promise.race([work, expiry.promise.then(late)]).finally(cancel);
}
