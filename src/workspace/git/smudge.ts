// A worktree of an untrusted repository gets its filtered files as git stores them. Cleaning those would encrypt them
// twice, so the worktree's entry in the repository lists their ids until trust lets them be smudged.
import { existsSync } from "node:fs";
import { lutimes, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { indexOf, mainCheckoutOf } from "./checkout.ts";
import { hashUnfiltered, withDisabledFilter } from "./filters.ts";
import type { Git } from "./git.ts";
import { listIndex, refreshIndex, stage, withPrivateIndex } from "./index-file.ts";
import { listUntracked, measure, onDisk } from "./untracked.ts";

const BACKDATE_MS = 5000;

/** By checkout, since snapshots of one may overlap. */
const underWay = new Map<string, Promise<void>>();

const listOf = (git: Git): string => join(dirname(indexOf(git.folder)), "hostler-unsmudged");

/** Call it when the index's files have just been checked out. Resolves with those that lack their filter. */
export async function noteUnsmudged(git: Git): Promise<string[]> {
  if ((await git.disabledFilters()).size === 0) return [];
  const ids = new Map(
    (await listIndex(git)).flatMap(({ path, mode, oid }) => (mode.startsWith("100") ? [[path, oid]] : [])),
  );
  const paths = await withDisabledFilter(git, [...ids.keys()]);
  if (paths.length === 0) return [];
  await writeFile(listOf(git), paths.map((path) => ids.get(path)).join("\n"));
  // The agent's own git runs the filter, and would clean any file that is as new as the index.
  const earlier = new Date(Date.now() - BACKDATE_MS);
  for (const path of paths) await lutimes(onDisk(git, path), earlier, earlier).catch(() => {}); // a sparse checkout
  await refreshIndex(git);
  return paths;
}

/** Starts no process unless there is something to do. */
export async function smudgeOnceTrusted(git: Git): Promise<void> {
  const { folder } = git;
  if (!git.isTrusted || !existsSync(listOf(git)) || mainCheckoutOf(folder) === folder) return;
  if (!underWay.has(folder)) {
    underWay.set(
      folder,
      smudge(git).finally(() => underWay.delete(folder)),
    );
  }
  await underWay.get(folder);
}

/** Goes by content, so it finds a file that has been moved, spares one that has been edited, and can be run again. */
async function smudge(git: Git): Promise<void> {
  const stored = new Set((await readFile(listOf(git), "utf8")).split("\n"));
  const [tracked, untracked] = await Promise.all([listIndex(git), listUntracked(git)]);
  const plain = git.distrusted();
  const paths = await withDisabledFilter(plain, [...tracked.map(({ path }) => path), ...untracked.files]);
  const times = new Map((await measure(git, paths)).map(({ path, mtimeMs }) => [path, mtimeMs]));
  const files = (await hashUnfiltered(plain, paths)).filter(({ oid }) => stored.has(oid));
  const smudged = new Set(files.map(({ path }) => path));

  // Not in place, where a filter that fails would leave no file.
  const aside = git.at(`${git.folder}.smudged`);
  try {
    await withPrivateIndex(git, async (env) => {
      await git.run(["read-tree", "--empty"], { env });
      await stage(
        git,
        files.map((after) => ({ after })),
        env,
      );
      await git.run(["checkout-index", "--all", "--force", `--prefix=${aside.folder}/`], { env });
    });
    for (const { path, mtimeMs } of await measure(git, [...smudged])) {
      if (mtimeMs === times.get(path)) await rename(onDisk(aside, path), onDisk(git, path));
    }
  } finally {
    await rm(aside.folder, { recursive: true, force: true });
  }
  // Entered anew, or git would take their new sizes for edits.
  const entries = (await listIndex(git)).flatMap((after) => (smudged.has(after.path) ? { after } : []));
  await stage(git, entries);
  await refreshIndex(git);
  await rm(listOf(git));
}
