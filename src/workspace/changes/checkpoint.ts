// A checkpoint is a tree object of the working tree. A file that is not stored, for its size or its filter, is in it
// as a marker: a gitlink, which git never follows, whose id spells the file's size and time. So diffs still list it.
import { existing } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import type { Entry } from "../git/index-file.ts";
import { snapshotTree } from "../git/snapshot.ts";
import { type Change, changedPaths, compareTrees, GITLINK, rawPathOf, withChanges } from "./trees.ts";

const KINDS = ["large", "filtered"] as const;
const PREFIXES = { large: "b16f11e0", filtered: "f117e2ed" };
const FIELD_DIGITS = 16;

export interface Checkpoint {
  tree: string;
  /** The commit that was checked out. */
  head?: string;
}

/** Nothing untracked in `privateFolder` is stored or listed. */
export async function takeCheckpoint(git: Git, privateFolder: string): Promise<Checkpoint> {
  const { tree, head, ...unstored } = await snapshotTree(git, [privateFolder]);
  const hex = (value: number) => Math.abs(Math.trunc(value)).toString(16).padStart(FIELD_DIGITS, "0");
  const markers = KINDS.flatMap((kind) =>
    unstored[kind].map(({ path, size, mtimeMs }) => ({
      after: { path, mode: GITLINK, oid: `${PREFIXES[kind]}${hex(size)}${hex(mtimeMs)}`.padEnd(tree.length, "0") },
    })),
  );
  return { tree: await withChanges(git, tree, markers), head };
}

/** If the entry is a marker: why its file was not stored, and that file's size. */
export function markerOf(entry: Omit<Entry, "path"> | undefined) {
  if (entry?.mode !== GITLINK) return undefined;
  const kind = KINDS.find((each) => entry.oid.startsWith(PREFIXES[each]));
  return kind && { kind, size: parseInt(entry.oid.slice(PREFIXES[kind].length).slice(0, FIELD_DIGITS), 16) };
}

export const whyUnstored = ({ before, after }: Change) => (markerOf(after) ?? markerOf(before))?.kind;

/** `to`, except that each file with a marker is as `from` has it. */
export async function withoutMarkers(
  git: Git,
  from: string,
  to: string,
): Promise<{ tree: string; unstored: Change[] }> {
  const unstored = (await compareTrees(git, from, to)).filter(whyUnstored);
  return { tree: await withChanges(git, to, unstored.map(reversed)), unstored };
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
  const present = new Set((await git.run(["for-each-ref", "--format=%(refname)", prefix])).match(/.+/g));
  const commands = [
    ...[...wanted].filter((ref) => !present.has(ref)).map((ref) => `update ${ref} ${ref.slice(prefix.length + 1)}\n`),
    ...[...present].filter((ref) => !wanted.has(ref)).map((ref) => `delete ${ref}\n`),
  ];
  if (commands.length === 0) return;
  try {
    await git.run(["update-ref", "--stdin"], { input: commands.join("") });
  } catch (error) {
    // A restored backup may name objects that have been collected since.
    const left = await existing(git, objects);
    if (left.length === objects.length) throw error;
    await keepOnly(git, prefix, left);
  }
}
