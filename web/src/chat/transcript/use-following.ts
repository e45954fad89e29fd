import { type RefObject, useLayoutEffect, useMemo, useRef, useState } from "react";

/** Scroll positions are rounded, and a touch seldom ends on the last pixel. */
const NEAR_END_PX = 8;

/** Keeps a scroller at its end as its last child grows, until the reader scrolls up, and again once they return. */
export function useFollowing(scroller: RefObject<HTMLElement | null>) {
  const isFollowing = useRef(true);
  const [isAway, setAway] = useState(false);

  const controls = useMemo(() => {
    const set = (value: boolean) => {
      isFollowing.current = value;
      setAway(!value);
    };
    return {
      follow: () => {
        set(true);
        scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
      },
      release: () => set(false),
    };
  }, [scroller]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.lastElementChild) return;
    const measure = () => ({ top: element.scrollTop, end: element.scrollHeight - element.clientHeight });
    let last = measure();

    const update = (slackPx: number) => {
      const { top, end } = measure();
      const shrunk = Math.max(0, last.end - end);
      if (last.top - top - shrunk > slackPx && end - top > 1) controls.release();
      else if (isFollowing.current || end - top < NEAR_END_PX) controls.follow();
      last = measure();
    };
    const onScroll = () => update(0);
    // When it has measured rows, the list corrects the position by itself, though by less than a screen.
    const keepUp = () => update(element.clientHeight);
    // The list sets its height from a ResizeObserver, so another one would hear of it a frame late.
    const heights = new MutationObserver(keepUp);
    const sizes = new ResizeObserver(keepUp);
    heights.observe(element.lastElementChild, { attributeFilter: ["style"] });
    sizes.observe(element);
    element.addEventListener("scroll", onScroll, { passive: true });
    keepUp();
    return () => {
      heights.disconnect();
      sizes.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [scroller, controls]);

  return { isAway, ...controls };
}
