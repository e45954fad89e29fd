import { type ComponentType, lazy } from "react";
import { Store } from "./store.ts";

export const hostIsAway = new Store(false);

/** A component that is fetched when it is first shown. */
export const lazyView = <Props>(load: () => Promise<ComponentType<Props>>) =>
  lazy(async () => {
    // A script that fails to load stays failed until the page reloads.
    while (hostIsAway.get()) await hostIsAway.nextChange();
    return { default: await load() };
  });
