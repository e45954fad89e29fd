// A checkpoint is a tree object of the working tree. An untracked file that is too large to store is in it as a
// marker: a gitlink, which git never follows, whose id spells the file's size and time. So diffs still list it.
import { lstat } from "node:fs/promises";
import { relative, sep } from "node:path";
import { treeOf } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import { snapshotTree } from "../git/snapshot.ts";
import { type Change, compareTrees, type Entry, GITLINK, rawPathOf, withChanges } from "./trees.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_TOTAL_BYTES = 128 * 1024 * 1024;
const STATS_AT_ONCE = 256;
const MARKER = "b16f11e0";
const FIELD_DIGITS = 16;

interface Untracked {
  path: string;
  size: number;
  mtimeMs: number;
}

/** Nothing untracked in `privateFolder` is stored or listed. */
export async function takeCheckpoint(git: Git, privateFolder: string): Promise<string> {
  const steps = relative(git.folder, privateFolder).replaceAll(sep, "/");
  const hidden = steps && Buffer.from(`${steps}/`).toString("latin1");
  const large: Untracked[] = [];
  const tree = await snapshotTree(git, async (paths) => {
    const files = await measure(
      git,
      paths.filter((path) => !path.startsWith(hidden)),
    );
    const stored: string[] = [];
    let totalBytes = 0;
    for (const file of files.sort((a, b) => a.size - b.size)) {
      totalBytes += file.size;
      if (file.size > MAX_FILE_BYTES || totalBytes > MAX_TOTAL_BYTES) large.push(file);
      else stored.push(file.path);
    }
    return stored;
  });
  const hex = (value: number) => Math.abs(Math.trunc(value)).toString(16).padStart(FIELD_DIGITS, "0");
  const markers = large.map(({ path, size, mtimeMs }) => ({
    after: { path, mode: GITLINK, oid: `${MARKER}${hex(size)}${hex(mtimeMs)}`.padEnd(tree.length, "0") },
  }));
  return withChanges(git, tree, markers);
}

/** The size of the file that a marker stands for. */
export function markedSize(entry: Omit<Entry, "path"> | undefined): number | undefined {
  if (entry?.mode !== GITLINK || !entry.oid.startsWith(MARKER)) return undefined;
  return parseInt(entry.oid.slice(MARKER.length, MARKER.length + FIELD_DIGITS), 16);
}

export const isLarge = ({ before, after }: Change): boolean => (markedSize(after) ?? markedSize(before)) !== undefined;

/** `to`, except that each large file is as `from` has it. */
export async function withoutLarge(git: Git, from: string, to: string): Promise<{ tree: string; large: Change[] }> {
  const large = (await compareTrees(git, from, to)).filter(isLarge);
  return { tree: await withChanges(git, to, large.map(reversed)), large };
}

/** Makes a commit's large files compare as equal to those of a checkpoint that was taken of it. */
export async function withMarkersOf(git: Git, commit: string, checkpoint: string): Promise<string> {
  const tree = await treeOf(git, commit);
  return withChanges(git, tree, (await compareTrees(git, tree, checkpoint)).filter(isLarge));
}

export const reversed = ({ before, after }: Change): Change => ({ before: after, after: before });

/**
 * Moves `start` along with the edits from `seen` to `now`, in the files where it still agrees with `seen`.
 * That keeps someone else's edits out of a diff from `start`.
 */
export async function carryOver(git: Git, start: string, seen: string, now: string): Promise<string> {
  if (seen === now) return start;
  if (start === seen) return now;
  const [own, others] = await Promise.all([compareTrees(git, start, seen), compareTrees(git, seen, now)]);
  const touched = new Set(own.map(rawPathOf));
  return withChanges(
    git,
    start,
    others.filter((change) => !touched.has(rawPathOf(change))),
  );
}

/** Makes the refs under `prefix` keep just these objects from `git gc`. */
export async function keepOnly(git: Git, prefix: string, objects: string[]): Promise<void> {
  const wanted = new Set(objects.map((oid) => `${prefix}/${oid}`));
  const existing = new Set((await git.run(["for-each-ref", "--format=%(refname)", prefix])).match(/.+/g));
  const commands = [
    ...[...wanted].filter((ref) => !existing.has(ref)).map((ref) => `update ${ref} ${ref.slice(prefix.length + 1)}\n`),
    ...[...existing].filter((ref) => !wanted.has(ref)).map((ref) => `delete ${ref}\n`),
  ];
  if (commands.length > 0) await git.run(["update-ref", "--stdin"], { input: commands.join("") });
}

export const onDisk = (git: Git, rawPath: string): Buffer =>
  Buffer.concat([Buffer.from(git.folder + sep), Buffer.from(rawPath, "latin1")]);

async function measure(git: Git, paths: string[]): Promise<Untracked[]> {
  const files: Untracked[] = [];
  for (let first = 0; first < paths.length; first += STATS_AT_ONCE) {
    const batch = paths.slice(first, first + STATS_AT_ONCE).map(async (path) => {
      const stats = await lstat(onDisk(git, path)).catch(() => undefined); // it has just been deleted
      return stats ? [{ path, size: stats.size, mtimeMs: stats.mtimeMs }] : [];
    });
    files.push(...(await Promise.all(batch)).flat());
  }
  return files;
}
