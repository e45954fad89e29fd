import type { AgentId } from "../../protocol/identity.ts";
import type { Clock } from "../clock.ts";

/** A process can hold hundreds of megabytes, and resuming one takes up to a second. */
const MAX_IDLE_PER_AGENT = 3;
/** For a conversation that has had no turn, or whose agent has since had one elsewhere. */
const SPARE_MS = 60_000;

/** Decides when an idle conversation is closed: late for the one that its agent used last, and sooner for the rest. */
export class IdlePool {
  readonly #clock: Clock;
  readonly #idleMs: () => number;
  /** Longest idle first. */
  readonly #resting = new Set<{ agent: AgentId; close: () => void; makeSpare: () => void }>();

  constructor(clock: Clock, idleMs: () => number) {
    this.#clock = clock;
    this.#idleMs = idleMs;
  }

  /** Returns the function that takes it out again, which `close` must call too. */
  add(agent: AgentId, isUsed: boolean, close: () => void): () => void {
    const others = [...this.#resting].filter((each) => each.agent === agent);
    let stopSpareTimer: (() => void) | undefined;
    const entry = { agent, close, makeSpare: () => void (stopSpareTimer ??= this.#clock.after(SPARE_MS, close)) };
    for (const spare of isUsed ? others : [entry]) spare.makeSpare();
    if (others.length >= MAX_IDLE_PER_AGENT) others[0]?.close();
    const stopTimer = this.#clock.after(this.#idleMs(), close);
    this.#resting.add(entry);
    return () => {
      stopTimer();
      stopSpareTimer?.();
      this.#resting.delete(entry);
    };
  }
}
