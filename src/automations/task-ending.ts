import { isQuiet, shownState } from "../host/delegation/task-view.ts";
import type { Host } from "../host/host.ts";
import type { TaskId } from "../protocol/identity.ts";
import { judgeTask, type TaskOutcome } from "../protocol/task-outcome.ts";
import type { Task } from "../store/records.ts";

export function isAtWork(host: Host, id: TaskId): boolean {
  const { tasks, turns } = host.store;
  if (turns.runningChats(id).length > 0) return true;
  const task = tasks.get(id);
  return task !== undefined && !isQuiet(host, task, tasks.members(id));
}

/** A quiet task is judged by the chat where it began, which has heard of all the others. */
export function endingOf({ store }: Host, task: Task | undefined): TaskOutcome {
  const last = task && store.taskTurns.last(task.id, task.root);
  if (!task || (!last && !task.limitReached)) return { outcome: "cancelled", reason: "It has no turn." };
  const deciding = [store.taskTurns.lastFailed(task.id, task.root), last].flatMap((head) =>
    head ? { state: head.state, error: store.taskTurns.error(head) } : [],
  );
  const isQueued = store.inbox.of(task.root).some(({ kind, cause }) => kind === "queued" && cause.task === task.id);
  return judgeTask({ ...task, state: shownState(task) }, deciding, isQueued);
}
