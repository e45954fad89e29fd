/** A token bucket. It runs on the monotonic clock, so that setting the date neither fills nor drains it. */
export class RateLimit {
  readonly #rate: { burst: number; perSecond: number };
  #left: number;
  #countedAtMs = performance.now();

  constructor(rate: { burst: number; perSecond: number }) {
    this.#rate = rate;
    this.#left = rate.burst;
  }

  /** False past the limit. */
  take(): boolean {
    const now = performance.now();
    this.#left = Math.min(this.#rate.burst, this.#left + ((now - this.#countedAtMs) / 1000) * this.#rate.perSecond);
    this.#countedAtMs = now;
    if (this.#left < 1) return false;
    this.#left--;
    return true;
  }
}
