// The one rule for how a task ended, shared by commands, the library, schedules and notifications.
import type { TaskInfo } from "./extensions.ts";
import type { ErrorInfo, Turn } from "./state.ts";

export type TaskOutcome =
  | { outcome: "completed" }
  | { outcome: "failed"; error: ErrorInfo }
  | { outcome: "limit" | "cancelled"; reason: string };

export interface TurnEnding {
  state?: Turn["state"];
  error?: ErrorInfo;
}

export const INBOX_HELD = "The chat's inbox is held.";

/**
 * For a quiet task, as seen from one chat: `turns` are its turns in the task, oldest first, and `isQueued` says that a
 * message of the task still waits there. A later turn, such as one that only hears of a child, hides no failure.
 */
export function judgeTask(
  task: Pick<TaskInfo, "state" | "limitReached">,
  turns: TurnEnding[],
  isQueued: boolean,
): TaskOutcome {
  if (task.state === "stopped") return { outcome: "cancelled", reason: "The task was cancelled." };
  if (task.limitReached) return { outcome: "limit", reason: task.limitReached.message };
  const failed = turns.findLast(({ state }) => state === "error");
  if (failed) return { outcome: "failed", error: failed.error ?? { errorType: "failed", message: "The turn failed." } };
  if (turns.at(-1)?.state === "cancelled") return { outcome: "cancelled", reason: "The turn was cancelled." };
  return isQueued ? { outcome: "cancelled", reason: INBOX_HELD } : { outcome: "completed" };
}
