import type { AgentId } from "../../protocol/identity.ts";
import type { Clock } from "../clock.ts";

/** A process can hold hundreds of megabytes, and resuming one takes up to a second. */
const MAX_IDLE_PER_AGENT = 3;
/** For a conversation that has had no turn, or whose agent has since had one elsewhere. */
const SPARE_MS = 60_000;
/** For a disposable one. Reading a reply mostly takes longer, but typing the answer opens it again. */
const DISPOSABLE_MS = 30_000;
/** For a disposable one that is spare too. It covers what follows at once, such as a notice. */
const DISPOSABLE_SPARE_MS = 2000;

export interface IdleConversation {
  agent: AgentId;
  isUsed: boolean;
  /** A person is writing to it. */
  isAwaited: boolean;
  /** Whether closing it loses nothing. Asked only when its time is up, since a runtime says late what it has loaded. */
  isDisposable: () => boolean;
  /** It must take the conversation out of the pool. */
  close: () => void;
}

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

  /** Returns the function that takes it out again. */
  add({ agent, isUsed, isAwaited, isDisposable, close }: IdleConversation): () => void {
    const clock = this.#clock;
    const dispose = () => {
      if (isDisposable()) close();
    };
    const timers = [clock.after(this.#idleMs(), close), clock.after(DISPOSABLE_MS, dispose)];
    let isSpare = false;
    const makeSpare = () => {
      if (isSpare) return;
      isSpare = true;
      timers.push(clock.after(SPARE_MS, close));
      if (!isAwaited) timers.push(clock.after(DISPOSABLE_SPARE_MS, dispose));
    };
    const entry = { agent, close, makeSpare };
    const others = [...this.#resting].filter((each) => each.agent === agent);
    for (const spare of isUsed ? others : [entry]) spare.makeSpare();
    if (others.length >= MAX_IDLE_PER_AGENT) others[0]?.close();
    this.#resting.add(entry);
    return () => {
      for (const stop of timers) stop();
      this.#resting.delete(entry);
    };
  }
}
