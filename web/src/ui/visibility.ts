import { useSyncExternalStore } from "react";

function subscribe(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Whether the browser shows this tab. */
export const useIsVisible = (): boolean => useSyncExternalStore(subscribe, () => !document.hidden);
