// Holds running turns to their task's caps on tokens, cost and time.
import type { TaskId } from "../../protocol/identity.ts";
import { pause, pauseIfSpent } from "../delegation/limits.ts";
import { getTask } from "../delegation/tasks.ts";
import type { Host } from "../host.ts";

/** `isUnpriced` says that some of the usage has come without a cost. */
export function enforceCaps(host: Host, task: TaskId, isUnpriced: boolean): void {
  if (host.store.turns.runningChats(task).length === 0) return;
  if (!host.ledger.transact(() => pauseIfSpent(host, task)) && isUnpriced) pauseIfCostIsCapped(host, task);
}

/** For a task in which a model has reported no cost. */
export function pauseIfCostIsCapped(host: Host, task: TaskId): void {
  if (getTask(host, task).limits.costUsd === undefined) return;
  pause(host, task, "costUsd", "one of its turns reported no cost, so its cap on cost cannot be enforced");
}
