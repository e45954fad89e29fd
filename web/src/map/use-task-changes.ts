import { useEffect } from "react";
import { useClient } from "../host/connection.ts";

/** A busy task changes many times a second. */
const PAUSE_MS = 300;

/** Calls `listener` soon after the task has changed, or any task if none is named. */
export function useTaskChanges(listener: () => void, only?: string): void {
  const client = useClient();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = client.onNotification("x-hostler/taskChanged", ({ task }) => {
      if (only !== undefined && task !== only) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        listener();
      }, PAUSE_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [client, listener, only]);
}
