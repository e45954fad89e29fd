import type { AgentEvent, AgentFailure } from "../events.ts";

interface OpenTurn {
  /** The ids of the prompts that Claude has yet to answer. */
  unanswered: Set<string>;
  /** Claude is between the `init` and the `result` of a run. */
  inRun: boolean;
  stopping: boolean;
  failure?: AgentFailure;
}

/**
 * Says when the host's turn is over. Claude can take several runs to get there: a steering message that comes after
 * the last tool call gets a run of its own, as does the report of a background task, which may overtake a prompt.
 */
export class TurnTracker {
  #turn?: OpenTurn;
  /** The latest entry of the transcript. */
  checkpoint?: string;

  get isOpen(): boolean {
    return this.#turn !== undefined;
  }

  get isStopping(): boolean {
    return this.#turn?.stopping ?? false;
  }

  begin(promptId: string): void {
    this.#turn = { unanswered: new Set([promptId]), inRun: false, stopping: false };
  }

  /** For a turn that is over with no event to say so. */
  abandon(): void {
    this.#turn = undefined;
  }

  add(promptId: string): void {
    this.#turn?.unanswered.add(promptId);
  }

  /** `failure` is for a turn that the adapter gives up on. */
  stop(failure?: AgentFailure): void {
    if (!this.#turn) return;
    this.#turn.stopping = true;
    this.#turn.failure ??= failure;
  }

  runStarted(): AgentEvent[] {
    const wasOpen = this.isOpen;
    this.#turn ??= { unanswered: new Set(), inRun: true, stopping: false };
    this.#turn.inRun = true;
    return wasOpen ? [] : [{ type: "turnStarted" }];
  }

  /** The last run decides how the turn went, unless the turn was stopped. */
  runEnded(failure: AgentFailure | undefined): void {
    if (!this.#turn) return;
    this.#turn.inRun = false;
    if (!this.#turn.stopping) this.#turn.failure = failure;
  }

  /** These prompts were answered or withdrawn. */
  settle(promptIds: string[]): void {
    for (const id of promptIds) this.#turn?.unanswered.delete(id);
  }

  /** Some failures name no prompt. Once Claude has nothing left to run, they were the answer to all. */
  wentIdle(): AgentEvent[] {
    if (this.#turn?.failure) this.#turn.unanswered.clear();
    return this.endIfDone();
  }

  endIfDone(): AgentEvent[] {
    if (!this.#turn || this.#turn.inRun || this.#turn.unanswered.size > 0) return [];
    const { failure } = this.#turn;
    this.#turn = undefined;
    return [{ type: "turnEnded", failure, checkpoint: this.checkpoint }];
  }
}
