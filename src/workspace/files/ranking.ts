// Which paths a person most likely means by what they have typed.

/** Lower is better. */
const Fit = { name: 0, stem: 1, nameStart: 2, inName: 3, inPath: 4, acrossName: 5, acrossPath: 6 } as const;

interface Match {
  path: string;
  fit: number;
  /** Among equal fits: what is not hidden, then what is shallow, then what is short. */
  cost: number;
}

/** The best first. Case is ignored. */
export function rankPaths(paths: readonly string[], query: string, limit: number): string[] {
  const typed = query.toLowerCase().replaceAll("\\", "/").replace(/^\.\//, "");
  const best: Match[] = [];
  for (const path of paths) {
    const fit = fitOf(path.toLowerCase(), typed);
    const worst = best[limit - 1];
    if (fit === undefined || (worst && fit > worst.fit)) continue;
    const match = { path, fit, cost: costOf(path) };
    if (worst && !isBetter(match, worst)) continue;
    best.splice(best.findLastIndex((other) => isBetter(other, match)) + 1, 0, match);
    best.length = Math.min(best.length, limit);
  }
  return best.map(({ path }) => path);
}

function fitOf(path: string, typed: string): number | undefined {
  if (!hasInOrder(path, typed, 0)) return undefined;
  // With slashes in what was typed, the name takes in as many of the folders before it.
  let nameAt = path.lastIndexOf("/") + 1;
  for (let slash = typed.indexOf("/"); slash >= 0 && nameAt > 0; slash = typed.indexOf("/", slash + 1)) {
    nameAt = path.lastIndexOf("/", nameAt - 2) + 1;
  }
  const foundAt = path.indexOf(typed, nameAt);
  if (foundAt === nameAt) {
    const next = path[nameAt + typed.length];
    if (next === undefined) return Fit.name;
    return next === "." && /[^/]$/.test(typed) ? Fit.stem : Fit.nameStart;
  }
  if (foundAt >= 0) return Fit.inName;
  if (path.includes(typed)) return Fit.inPath;
  return hasInOrder(path, typed, nameAt) ? Fit.acrossName : Fit.acrossPath;
}

function hasInOrder(path: string, typed: string, from: number): boolean {
  let at = from;
  for (const character of typed) {
    at = path.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

function costOf(path: string): number {
  let depth = 0;
  for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) depth++;
  const isHidden = path.startsWith(".") || path.includes("/.");
  return (isHidden ? 1e8 : 0) + depth * 1e4 + path.length;
}

const isBetter = (one: Match, other: Match): boolean =>
  (one.fit - other.fit || one.cost - other.cost || (one.path < other.path ? -1 : 1)) < 0;
