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
      follow() {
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

    const update = () => {
      const { top, end } = measure();
      // Content that shrinks moves the position too, but by no more than it shrank.
      const wentUp = last.top - top > Math.max(0, last.end - end) + 1;
      if (wentUp && end - top > 1) controls.release();
      else if (isFollowing.current || end - top < NEAR_END_PX) controls.follow();
      last = measure();
    };
    // The list sets its height from a ResizeObserver, so another one would hear of it a frame late.
    const heights = new MutationObserver(update);
    const sizes = new ResizeObserver(update);
    heights.observe(element.lastElementChild, { attributeFilter: ["style"] });
    sizes.observe(element);
    element.addEventListener("scroll", update, { passive: true });
    update();
    return () => {
      heights.disconnect();
      sizes.disconnect();
      element.removeEventListener("scroll", update);
    };
  }, [scroller, controls]);

  return { isAway, ...controls };
}
