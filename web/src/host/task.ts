import { ErrorCode, ProtocolError, type TaskInfo } from "hostler/client";
import { useNotification } from "./notification.ts";
import { useRequest } from "./request.ts";

/** A task by its id, or the latest of a session or chat. With neither task nor error, it has had none yet. */
export function useTask(target: string | undefined): { task?: TaskInfo; error?: Error; isLoading: boolean } {
  const { data, error, reload } = useRequest("x-hostler/task", target === undefined ? undefined : { target });
  // A change to another task may be the start of the target's next one.
  useNotification("x-hostler/taskChanged", ({ task }) => (target !== data?.id || task === target) && reload());
  const hasNone = error instanceof ProtocolError && error.code === ErrorCode.notFound;
  return { task: data, error: hasNone ? undefined : error, isLoading: !data && !error };
}
