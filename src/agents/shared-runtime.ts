import { AgentError, type ConversationContext } from "./agent.ts";
import type { AgentFailure } from "./events.ts";

/** Long enough for the host to reopen a conversation that it has just closed, or to open one after a probe. */
const KEEP_MS = 1_000;

export interface RunningRuntime {
  /** Resolves, never rejects, when its process has gone. */
  exited: Promise<AgentFailure>;
}

export interface Membership<Runtime> {
  runtime: Runtime;
  /** After this the conversation gets no `exited`, and its signal no longer ends the process. */
  leave: () => void;
}

interface User {
  onExit?(failure: AgentFailure): void;
}

/** One life of the process. */
interface Run<Runtime> {
  started: Promise<Runtime>;
  stop: AbortController;
  users: Set<User>;
  stopTimer?: NodeJS.Timeout;
}

/** A process that serves all of an agent's chats. It starts on first use and stops when unused. */
export class SharedRuntime<Runtime extends RunningRuntime> {
  readonly #start: (signal: AbortSignal) => Promise<Runtime>;
  #current: Run<Runtime> | undefined;
  #lastRunGone: Promise<unknown> = Promise.resolve();

  /** Aborting the signal given to `start` must end the process, and make a pending `start` reject. */
  constructor(start: (signal: AbortSignal) => Promise<Runtime>) {
    this.#start = start;
  }

  /** Holds the process for a conversation. Emits `exited` if it dies, and ends it if the conversation is aborted. */
  async join(context: Pick<ConversationContext, "signal" | "emit">): Promise<Membership<Runtime>> {
    context.signal.throwIfAborted();
    const user: User = {};
    const run = this.#enter(user);
    const abort = () => {
      run.users.delete(user);
      this.#stop(run, new AgentError("crashed", "The agent's process was stopped because another chat hung in it."));
    };
    const leave = () => {
      context.signal.removeEventListener("abort", abort);
      this.#leave(run, user, KEEP_MS);
    };
    context.signal.addEventListener("abort", abort, { once: true });
    try {
      const runtime = await run.started;
      run.stop.signal.throwIfAborted();
      user.onExit = (failure) => context.emit({ type: "exited", failure });
      return { runtime, leave };
    } catch (error) {
      leave();
      throw error;
    }
  }

  /** Holds the process for a short job, such as a probe. Aborting ends the process only if nobody else uses it. */
  async borrow<Result>(signal: AbortSignal, job: (runtime: Runtime) => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    const user: User = {};
    const run = this.#enter(user);
    const abort = () => this.#leave(run, user, 0);
    signal.addEventListener("abort", abort, { once: true });
    try {
      return await job(await run.started);
    } finally {
      signal.removeEventListener("abort", abort);
      this.#leave(run, user, KEEP_MS);
    }
  }

  async close(): Promise<void> {
    if (this.#current) {
      this.#current.users.clear();
      this.#stop(this.#current);
    }
    await this.#lastRunGone;
  }

  #enter(user: User): Run<Runtime> {
    const run = (this.#current ??= this.#launch());
    clearTimeout(run.stopTimer);
    run.users.add(user);
    return run;
  }

  #leave(run: Run<Runtime>, user: User, keepMs: number): void {
    if (!run.users.delete(user) || run.users.size > 0) return;
    run.stopTimer = setTimeout(() => this.#stop(run), keepMs).unref();
  }

  #launch(): Run<Runtime> {
    const stop = new AbortController();
    // A dying process may still hold locks on the conversations that the next one is to resume.
    const started = this.#lastRunGone.then(() => {
      stop.signal.throwIfAborted();
      return this.#start(stop.signal);
    });
    const run: Run<Runtime> = { started, stop, users: new Set() };
    this.#lastRunGone = started.then(
      async (runtime) => this.#stop(run, await runtime.exited),
      // Those who await `started` report the error.
      () => this.#stop(run),
    );
    return run;
  }

  /** Ends the process, if it still runs, and tells the conversations that were in it why. */
  #stop(run: Run<Runtime>, failure?: AgentFailure): void {
    if (this.#current === run) this.#current = undefined;
    clearTimeout(run.stopTimer);
    const users = [...run.users];
    run.users.clear();
    if (failure) for (const user of users) user.onExit?.({ kind: failure.kind, message: failure.message });
    run.stop.abort(failure && new AgentError(failure.kind, failure.message));
  }
}
