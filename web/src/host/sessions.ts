import type { SessionSummary } from "hostler/client";
import { useSyncExternalStore } from "react";
import { useStore } from "../ui/store.ts";
import { useConnection } from "./connection.ts";
import type { Sessions } from "./session-list.ts";

export const useSessions = (): Sessions => useStore(useConnection().sessions.store);

/** Absent until the session has a message or a title. */
export function useSessionSummary(uri: string | undefined): SessionSummary | undefined {
  const { store } = useConnection().sessions;
  return useSyncExternalStore(store.subscribe, () => (uri === undefined ? undefined : store.get().sessions.get(uri)));
}
