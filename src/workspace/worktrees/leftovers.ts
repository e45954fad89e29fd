// Removing a worktree deletes only what is known to be safe elsewhere. The rest is kept in a folder of its own.
// Names are handled as Latin-1, so that one that is not UTF-8 keeps its bytes.
import { lstat, readdir, rename, rm, rmdir, unlink } from "node:fs/promises";
import type { Removal } from "../../store/records.ts";
import type { Git } from "../git/git.ts";

/** Ignored folders that a tool can make again. Caches say so themselves, with a CACHEDIR.TAG. */
const REBUILDABLE = new Set(["node_modules", ".venv", "__pycache__"]);

const latin1 = (text: string): string => Buffer.from(text).toString("latin1");
const bytes = (path: string): Buffer => Buffer.from(path, "latin1");
const namesIn = (folder: string): Promise<string[]> => readdir(bytes(folder), "latin1");

/** Follows no link, and can be run again after a crash. Removes `folder` too if nothing is left in it. */
export async function sweep(repository: Git, folder: string, commit: string, removal: Removal): Promise<void> {
  const listing = await repository.bytes(["ls-tree", "-r", "-t", "--full-tree", "--name-only", "-z", commit]);
  const saved = new Set(listing.toString("latin1").split("\0"));
  const replaceable = new Set(removal.replaceable.map(latin1));
  const unsaved = new Set(removal.unsaved.flatMap((name) => [latin1(name), name])); // it may be Latin-1 already
  const root = latin1(folder);

  async function sweepEntry(path: string, name: string): Promise<boolean> {
    const place = bytes(`${root}/${path}`);
    const stats = await lstat(place);
    if (replaceable.has(path)) return removed(rm(place, { recursive: true }));
    if (!stats.isDirectory()) {
      const isSaved = saved.has(path) && !unsaved.has(path) && stats.ctimeMs <= removal.savedAtMs;
      return (isSaved || path === ".git") && removed(unlink(place));
    }
    const names = await namesIn(`${root}/${path}`);
    if (names.includes(".git")) return false;
    if (!saved.has(path) && (REBUILDABLE.has(name) || names.includes("CACHEDIR.TAG"))) {
      return removed(rm(place, { recursive: true }));
    }
    return (await sweepAll(`${path}/`, names)) && removed(rmdir(place));
  }

  async function sweepAll(prefix: string, names: string[]): Promise<boolean> {
    return (await Promise.all(names.map((name) => sweepEntry(prefix + name, name)))).every(Boolean);
  }

  if (await sweepAll("", await namesIn(root))) await rmdir(folder);
}

/** Moves all that is in `kept` into the worktree, over what is there. It too can be run again. */
export function moveBack(kept: string, worktree: string): Promise<void> {
  return moveOver(latin1(kept), latin1(worktree));
}

async function moveOver(from: string, to: string): Promise<void> {
  const [source, target] = await Promise.all([lstat(bytes(from)), lstat(bytes(to)).catch(() => undefined)]);
  if (source.isDirectory() && target?.isDirectory()) {
    for (const name of await namesIn(from)) await moveOver(`${from}/${name}`, `${to}/${name}`);
    return rmdir(bytes(from));
  }
  await rm(bytes(to), { recursive: true, force: true });
  await rename(bytes(from), bytes(to));
}

/** What cannot be deleted, such as a read-only folder, is kept with the rest. */
const removed = (removal: Promise<void>): Promise<boolean> =>
  removal.then(
    () => true,
    () => false,
  );
