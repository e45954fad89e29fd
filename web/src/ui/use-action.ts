import { useCallback, useLayoutEffect, useRef, useState } from "react";
import { toastError } from "./toast.tsx";

/** Wraps something that a person sets off: says whether it is under way, and shows its failure as a toast. */
export function useAction<Args extends unknown[]>(
  action: (...args: Args) => Promise<unknown>,
): [run: (...args: Args) => void, pending: boolean] {
  const [running, setRunning] = useState(0);
  const latest = useRef(action);
  useLayoutEffect(() => void (latest.current = action));
  const run = useCallback((...args: Args) => {
    setRunning((count) => count + 1);
    latest
      .current(...args)
      .finally(() => setRunning((count) => count - 1))
      .catch(toastError);
  }, []);
  return [run, running > 0];
}
