import { useEffect, useEffectEvent } from "react";

/** Hears every key that nothing in the page has kept for itself. */
export function useKeydown(listener: (event: KeyboardEvent) => void): void {
  const hear = useEffectEvent(listener);
  useEffect(() => {
    const onKeydown = (event: KeyboardEvent) => hear(event);
    addEventListener("keydown", onKeydown);
    return () => removeEventListener("keydown", onKeydown);
  }, []);
}
