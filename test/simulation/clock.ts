import type { Clock } from "../../src/host/clock.ts";

interface Timer {
  atMs: number;
  callback: () => void;
}

/** Time passes only when the simulation says so. */
export class FakeClock implements Clock {
  #nowMs: number;
  readonly #timers = new Set<Timer>();

  constructor(nowMs = Date.UTC(2030, 0, 1)) {
    this.#nowMs = nowMs;
  }

  now(): number {
    return this.#nowMs;
  }

  awakeMs(): number {
    return this.#nowMs;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { atMs: this.#nowMs + Math.max(0, delayMs), callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /** Fires the next timer that is due by `untilMs`. If there is none, goes to that time and returns false. */
  tick(untilMs: number): boolean {
    let next: Timer | undefined;
    for (const timer of this.#timers) if (timer.atMs <= untilMs && timer.atMs < (next?.atMs ?? Infinity)) next = timer;
    this.#nowMs = next?.atMs ?? untilMs;
    if (!next) return false;
    this.#timers.delete(next);
    next.callback();
    return true;
  }
}
