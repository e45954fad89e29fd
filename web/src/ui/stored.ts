// Values that this browser keeps, as JSON in localStorage. Every tab sees a change.
import { useCallback, useMemo, useSyncExternalStore } from "react";
import { parseJson } from "./json.ts";

const PREFIX = "hostler.";

function subscribe(listener: () => void): () => void {
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

/** Another program may have used this port, and left anything. */
const parse = <Value>(text: string | null) => (text === null ? undefined : (parseJson(text) as Value | undefined));

export const readStored = <Value>(key: string): Value | undefined => parse(localStorage.getItem(PREFIX + key));

/** `undefined` removes it. */
export function writeStored(key: string, value: unknown): void {
  if (value === undefined) localStorage.removeItem(PREFIX + key);
  else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  // The browser tells only the other tabs.
  dispatchEvent(new Event("storage"));
}

export function useStored<Value>(key: string, fallback: Value): [Value, (value: Value | undefined) => void] {
  const text = useSyncExternalStore(subscribe, () => localStorage.getItem(PREFIX + key));
  const value = useMemo(() => parse<Value>(text), [text]);
  return [value ?? fallback, useCallback((next) => writeStored(key, next), [key])];
}
