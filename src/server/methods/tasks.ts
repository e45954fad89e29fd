import { resolveTask, tasksOf } from "../../host/delegation/task-view.ts";
import { wholeTimeline } from "../../host/delegation/timeline.ts";
import { resolveNamed } from "../../host/named-targets.ts";
import type { TaskHistoryRequests } from "../../protocol/requests/tasks.ts";
import type { Handlers } from "./handlers.ts";

export const TASK_HISTORY_HANDLERS: Handlers<keyof TaskHistoryRequests> = {
  "x-hostler/tasks": ({ target, cursor }, { host }) => tasksOf(host, resolveNamed(host, target).sessionId, cursor),
  "x-hostler/timeline": ({ target }, { host }) => wholeTimeline(host, resolveTask(host, target)),
};
