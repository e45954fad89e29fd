import type { Clock } from "../clock.ts";

const FRAME_MS = 10;
/** The source is paused once this much is held. */
const FRAME_CHARACTERS = 32 * 1024;
/** This little never waits for a reader, so that one slow client does not delay another's typing. */
const ECHO_CHARACTERS = 1024;
/** A reader that has stopped altogether slows the output, but cannot halt it. */
const LONGEST_WAIT_MS = 1000;

export interface PacerOptions {
  clock: Clock;
  source: { pause(): void; resume(): void };
  maxLatencyMs(): number | undefined;
  isReaderBehind(): boolean;
  send(text: string): void;
}

/** Merges output into frames, and holds its source to the speed at which those are read. */
export class Pacer {
  readonly #options: PacerOptions;
  #held = "";
  /** Absent while the output is quiet, so that the next goes out at once. */
  #cancelTimer: (() => void) | undefined;

  constructor(options: PacerOptions) {
    this.#options = options;
  }

  add(text: string): void {
    this.#held += text;
    if (this.#held.length >= FRAME_CHARACTERS) this.#options.source.pause();
    if (!this.#cancelTimer) this.#nextFrame(0);
  }

  /** Sends what is held, whoever is behind. */
  flush(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const text = this.#held;
    this.#held = "";
    if (text) this.#options.send(text);
  }

  #nextFrame(waitedMs: number): void {
    const { clock, source } = this.#options;
    const { length } = this.#held;
    if (length > ECHO_CHARACTERS && waitedMs < LONGEST_WAIT_MS && this.#options.isReaderBehind()) {
      this.#cancelTimer = clock.after(FRAME_MS, () => this.#nextFrame(waitedMs + FRAME_MS));
      return;
    }
    this.flush();
    if (length === 0) return;
    const pauseMs = Math.min(FRAME_MS, this.#options.maxLatencyMs() ?? FRAME_MS);
    this.#cancelTimer = clock.after(pauseMs, () => this.#nextFrame(0));
    source.resume();
  }
}
