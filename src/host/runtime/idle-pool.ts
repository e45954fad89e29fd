import type { AgentId } from "../../protocol/identity.ts";
import type { Clock } from "../clock.ts";

/** A process can hold hundreds of megabytes, and resuming one takes about a second. */
const MAX_IDLE_PER_AGENT = 3;

/** Decides when an idle conversation is closed: after a while, or sooner if its agent has many. */
export class IdlePool {
  readonly #clock: Clock;
  readonly #idleMs: () => number;
  /** Longest idle first. */
  readonly #resting = new Set<{ agent: AgentId; close: () => void }>();

  constructor(clock: Clock, idleMs: () => number) {
    this.#clock = clock;
    this.#idleMs = idleMs;
  }

  /** Returns the function that takes it out again, which `close` must call too. */
  add(agent: AgentId, close: () => void): () => void {
    const others = [...this.#resting].filter((each) => each.agent === agent);
    if (others.length >= MAX_IDLE_PER_AGENT) others[0]?.close();
    const entry = { agent, close };
    const stopTimer = this.#clock.after(this.#idleMs(), close);
    this.#resting.add(entry);
    return () => {
      stopTimer();
      this.#resting.delete(entry);
    };
  }
}
