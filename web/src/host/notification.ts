import type { RootNotifications } from "hostler/client";
import { useEffect, useEffectEvent } from "react";
import { useClient } from "./connection.ts";

export function useNotification<M extends keyof RootNotifications>(
  method: M,
  listener: (params: RootNotifications[M]) => void,
): void {
  const client = useClient();
  const hear = useEffectEvent(listener);
  useEffect(() => client.onNotification(method, (params) => hear(params)), [client, method]);
}
