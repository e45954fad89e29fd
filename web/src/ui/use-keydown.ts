import { useEffectEvent, useLayoutEffect } from "react";

/** Hears every key that nothing in the page has kept for itself, from before its view is first painted. */
export function useKeydown(listener: (event: KeyboardEvent) => void): void {
  const hear = useEffectEvent(listener);
  useLayoutEffect(() => {
    const onKeydown = (event: KeyboardEvent) => hear(event);
    addEventListener("keydown", onKeydown);
    return () => removeEventListener("keydown", onKeydown);
  }, []);
}
