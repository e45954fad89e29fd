import type { TaskEvent, TaskSummary } from "../extensions.ts";
import { onRoot, type ParamSchemas } from "../schemas/params.ts";
import { count, uri } from "../schemas/values.ts";

export interface TaskHistoryRequests {
  /** The tasks that a session's chats have taken part in, newest first. */
  "x-hostler/tasks": {
    params: { target: string; cursor?: number };
    result: { tasks: TaskSummary[]; nextCursor?: number };
  };
  /** The latest events of a task, oldest first. */
  "x-hostler/timeline": { params: { target: string }; result: { events: TaskEvent[]; hasEarlier: boolean } };
}

export const TASK_HISTORY_PARAMS: ParamSchemas<keyof TaskHistoryRequests> = {
  "x-hostler/tasks": onRoot(() => ({ target: uri(), cursor: count().optional() })),
  "x-hostler/timeline": onRoot(() => ({ target: uri() })),
};
