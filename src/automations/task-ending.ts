import { OVER_LIMIT } from "../host/delegation/limits.ts";
import { isQuiet } from "../host/delegation/task-view.ts";
import type { Host } from "../host/host.ts";
import { finalText } from "../host/transcript.ts";
import type { TaskId } from "../protocol/identity.ts";
import type { ErrorInfo } from "../protocol/state.ts";
import { turnError } from "../protocol/turns.ts";

export type TaskEnding =
  { status: "completed"; reply: string } | { status: "failed"; error: ErrorInfo } | { status: "cancelled" };

export function isAtWork(host: Host, id: TaskId): boolean {
  const { tasks, turns } = host.store;
  if (turns.runningChats(id).length > 0) return true;
  const task = tasks.get(id);
  return task !== undefined && !isQuiet(host, task, tasks.members(id));
}

/** A quiet task has ended as its last turn in the chat where it began did. That chat has heard of all the others. */
export function endingOf(host: Host, id: TaskId): TaskEnding {
  const task = host.store.tasks.get(id);
  if (task?.state === "paused" && task.limitReached) {
    return { status: "failed", error: { errorType: OVER_LIMIT, message: task.limitReached.message } };
  }
  const last = task?.state === "active" ? host.store.taskTurns.last(id, task.root) : undefined;
  const turn = last && host.store.turns.at(last.chat, last.ordinal);
  if (turn?.state === "complete") return { status: "completed", reply: finalText(turn) };
  const error = turn && turnError(turn);
  return error ? { status: "failed", error } : { status: "cancelled" };
}
