import { type ComponentType, lazy } from "react";

/** A component that is fetched when it is first shown. */
export const lazyView = <Props>(load: () => Promise<ComponentType<Props>>) =>
  lazy(async () => ({ default: await load() }));
