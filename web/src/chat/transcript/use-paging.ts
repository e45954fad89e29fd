import { ConnectionError } from "hostler/client";
import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import { useClient } from "../../host/connection.ts";
import { useAction } from "../../ui/use-action.ts";
import { useChat } from "../chat-context.ts";
import { loadEarlier } from "../history.ts";

const LOAD_WITHIN_PX = 800;

/** Loads earlier turns as the reader nears the first. A list that is still on its way to its end does not count. */
export function usePaging(scroller: RefObject<HTMLElement | null>, isAway: boolean) {
  const client = useClient();
  const { subscription } = useChat();
  const [pageBack, isPaging] = useAction(() =>
    loadEarlier(client, subscription).catch((error: unknown) => {
      // The banner tells of a lost link, and the next scroll tries again.
      if (!(error instanceof ConnectionError)) throw error;
    }),
  );
  const pageIfNear = () => {
    const isNearStart = isAway && (scroller.current?.scrollTop ?? Infinity) < LOAD_WITHIN_PX;
    if (isNearStart && subscription.state.turnsNextCursor && !isPaging) pageBack();
  };

  // A jump to the start lands among rows that are not yet measured. While the list adds rows it keeps its distance
  // from the end, so measuring them then would move the reader. It has them all two frames after it has come to rest.
  const [isResting, setResting] = useState(false);
  const onMeasured = useEffectEvent(pageIfNear);
  useEffect(() => {
    if (!isResting || !isAway) return;
    let frame = requestAnimationFrame(() => (frame = requestAnimationFrame(() => onMeasured())));
    return () => cancelAnimationFrame(frame);
  }, [isResting, isAway]);

  const onScroll = (offset: number) => {
    setResting(false);
    if (offset > 0) pageIfNear();
  };
  return { pageBack, isPaging, onScroll, onScrollEnd: () => setResting(true) };
}
