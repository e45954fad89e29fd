// A checkpoint is a tree object of the working tree. An untracked file that is too large to store is in it as a
// marker: a gitlink, which git never follows, whose id spells the file's size and time. So diffs still list it.
import type { Git } from "../git/git.ts";
import { snapshotTree } from "../git/snapshot.ts";
import { type Change, changedPaths, compareTrees, type Entry, GITLINK, rawPathOf, withChanges } from "./trees.ts";

const MARKER = "b16f11e0";
const FIELD_DIGITS = 16;

/** Nothing untracked in `privateFolder` is stored or listed. */
export async function takeCheckpoint(git: Git, privateFolder: string): Promise<string> {
  const { tree, large } = await snapshotTree(git, [privateFolder]);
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

export const reversed = ({ before, after }: Change): Change => ({ before: after, after: before });

/**
 * Moves `start` along with the edits from `seen` to `now`, in the files where it still agrees with `seen`.
 * That keeps someone else's edits out of a diff from `start`.
 */
export async function carryOver(git: Git, start: string, seen: string, now: string): Promise<string> {
  if (seen === now) return start;
  if (start === seen) return now;
  const [touched, others] = await Promise.all([changedPaths(git, start, seen), compareTrees(git, seen, now)]);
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
