// Which reads by a runtime's own tools could show an agent the host's token, keys or conversations.
import { isAbsolute, resolve, sep } from "node:path";
import type { ReadEffect } from "../agents/events.ts";
import { isInside } from "../config/is-inside.ts";
import { expandHome } from "./folders.ts";
import type { Host } from "./host.ts";
import { OffLimits } from "./resources/off-limits.ts";
import { realPlace } from "./resources/paths.ts";

export function readsPrivateData(host: Host, cwd: string, { paths = [], searched = [] }: ReadEffect): boolean {
  if (paths.length + searched.length === 0) return false;
  const placesOf = (path: string) => meanings(cwd, expandHome(host, path));
  try {
    const offLimits = new OffLimits(host.options.dataFolder);
    // Such as the scratch folder, where the data folder is the home folder.
    const isGiven = (place: string) => offLimits.encloses(cwd) && isInside(cwd, place);
    return (
      paths.flatMap(placesOf).some((place) => !isGiven(place) && offLimits.isPrivate(place)) ||
      searched.flatMap(placesOf).some((place) => !isGiven(place) && offLimits.isPrivateTree(place))
    );
  } catch {
    return true; // a path that cannot be followed is for a person to judge
  }
}

/** Runtimes differ on `..` after a link. The spelling counts too, since `/proc/self` leads elsewhere for each process. */
function meanings(cwd: string, path: string): string[] {
  const spelled = resolve(cwd, path);
  const stepwise = path.includes("..") ? [realPlace(isAbsolute(path) ? path : cwd + sep + path)] : [];
  return [spelled, realPlace(spelled), ...stepwise];
}
