import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import type { TaskInfo } from "../protocol/extensions.ts";
import type { Client } from "./client.ts";
import { TaskDeletedError } from "./errors.ts";

/** Follows one task's `TaskInfo`. However many changes pile up, they cost one request. */
export class TaskWatch {
  readonly #client: Client;
  readonly #task: string;
  readonly #removers: (() => void)[];
  #last: TaskInfo | undefined;
  #isStale = true;
  #wake = (): void => {};

  constructor(client: Client, task: string) {
    this.#client = client;
    this.#task = task;
    this.#removers = [
      client.onNotification("x-hostler/taskChanged", (changed) => changed.task === task && this.touch()),
      client.onNotification("root/sessionRemoved", () => this.touch()),
      client.onStatus(() => this.touch()),
    ];
  }

  /** Makes `next` return, for a change that only the caller knows of. */
  touch(): void {
    this.#isStale = true;
    this.#wake();
  }

  /** The task as it is now: at once the first time, and then after each change. */
  async next(): Promise<TaskInfo> {
    if (!this.#isStale) await new Promise<void>((resolve) => (this.#wake = resolve));
    this.#isStale = false;
    try {
      return (this.#last = await this.#client.request("x-hostler/task", { target: this.#task }));
    } catch (error) {
      if (this.#client.status === "reconnecting") return this.next();
      // Its machine is away. The host tells of a change when that is back.
      if (this.#last && error instanceof ProtocolError && error.code === ErrorCode.conflict) return this.#last;
      const isGone = error instanceof ProtocolError && error.code === ErrorCode.sessionNotFound;
      throw isGone ? new TaskDeletedError("The task's sessions were deleted.") : error;
    }
  }

  close(): void {
    for (const remove of this.#removers) remove();
  }
}

/** A task that waits for a confirmation is not over, though nothing of it runs. */
export const isOver = (task: TaskInfo): boolean =>
  task.quiet && !task.chats.some(({ phase }) => phase === "needsPerson");
