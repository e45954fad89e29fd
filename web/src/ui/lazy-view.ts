import { type ComponentType, lazy } from "react";
import { Store } from "./store.ts";

const RETRY_MS = 1000;
/** A script that fails again so soon after a reload would not be mended by another. */
const FRESH_PAGE_MS = 10_000;

export const hostIsAway = new Store(false);

/**
 * A component that is fetched when it is first shown. A browser remembers a script that failed to load, because the link
 * broke or the host was upgraded, until the page reloads.
 */
export const lazyView = <Props>(load: () => Promise<ComponentType<Props>>) =>
  lazy(async () => {
    while (hostIsAway.get()) await hostIsAway.nextChange();
    const isFresh = wasJustReloaded();
    try {
      return { default: await load() };
    } catch (error) {
      if (isFresh) throw error;
      return reloadOnceServed();
    }
  });

function wasJustReloaded(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === "reload" && performance.now() < FRESH_PAGE_MS;
}

/** The socket may not have noticed the break yet, so only a request can tell that a reload would get the page. */
async function reloadOnceServed(): Promise<never> {
  while (!(await fetch("/", { method: "HEAD", headers: { accept: "text/html" } }).catch(() => undefined))?.ok) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  location.reload();
  return new Promise(() => {});
}
