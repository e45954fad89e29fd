import { useMemo } from "react";

/** The same object for as long as its JSON is the same, so that a literal can be a dependency. */
export function useByValue<Value extends object | undefined>(value: Value): Value {
  const json = JSON.stringify(value);
  return useMemo(() => json && JSON.parse(json), [json]);
}
