import { ConnectionError } from "hostler/client";
import { type RefObject, useEffect, useEffectEvent } from "react";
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
  const onScroll = () => {
    const isNearStart = isAway && (scroller.current?.scrollTop ?? Infinity) < LOAD_WITHIN_PX;
    if (isNearStart && subscription.state.turnsNextCursor && !isPaging) pageBack();
  };
  // One jump can leave the end and reach the start.
  const onLeavingEnd = useEffectEvent(onScroll);
  useEffect(() => onLeavingEnd(), [isAway]);
  return { pageBack, isPaging, onScroll };
}
