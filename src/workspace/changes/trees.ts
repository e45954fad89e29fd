// Comparing and editing tree objects.
import { isUtf8 } from "node:buffer";
import { setImmediate } from "node:timers/promises";
import type { Git } from "../git/git.ts";
import { type Entry, stage, withPrivateIndex } from "../git/index-file.ts";

export const GITLINK = "160000";
const ABSENT = "000000";
const CHANGES_PER_TICK = 2000;

/** At least one side is there. Their paths differ for a rename. */
export interface Change {
  before?: Entry;
  after?: Entry;
  /** Absent for a binary file, and unless lines were counted. */
  lines?: { added: number; removed: number };
}

export const rawPathOf = ({ before, after }: Change): string => (after ?? before)?.path ?? "";

export function readable(rawPath: string): string {
  const bytes = Buffer.from(rawPath, "latin1");
  return isUtf8(bytes) ? bytes.toString() : rawPath;
}

export const nameOf = (change: Change): string => readable(rawPathOf(change));

export const hasGitlink = ({ before, after }: Change): boolean => before?.mode === GITLINK || after?.mode === GITLINK;

/** Path by path. */
export const compareTrees = (git: Git, from: string, to: string): Promise<Change[]> =>
  diffTrees(git, from, to, ["--no-renames"]);

export const changedPaths = async (git: Git, from: string, to: string): Promise<Set<string>> =>
  new Set((await compareTrees(git, from, to)).map(rawPathOf));

/** As a person wants them: with renames found and lines counted. */
export const listChanges = (git: Git, from: string, to: string): Promise<Change[]> =>
  diffTrees(git, from, to, ["--find-renames", "--numstat"]);

export async function withChanges(git: Git, tree: string, changes: Change[]): Promise<string> {
  if (changes.length === 0) return tree;
  return withPrivateIndex(git, async (env) => {
    await git.run(["read-tree", tree], { env });
    await stage(git, changes, env);
    return git.run(["write-tree"], { env });
  });
}

async function diffTrees(git: Git, from: string, to: string, flags: string[]): Promise<Change[]> {
  if (from === to) return [];
  const output = await git.bytes(["diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", ...flags, from, to]);
  const fields = output.toString("latin1").split("\0");
  let position = 0;
  const next = () => fields[position++] ?? "";

  const changes: Change[] = [];
  while (fields[position]?.startsWith(":")) {
    const [oldMode = "", newMode = "", oldOid = "", newOid = "", status = ""] = next().slice(1).split(" ");
    const oldPath = next();
    const newPath = status.startsWith("R") ? next() : oldPath;
    changes.push({
      before: oldMode === ABSENT ? undefined : { path: oldPath, mode: oldMode, oid: oldOid },
      after: newMode === ABSENT ? undefined : { path: newPath, mode: newMode, oid: newOid },
    });
    if (changes.length % CHANGES_PER_TICK === 0) await setImmediate();
  }
  // The counts follow in the same order. A rename's has its two paths in fields of their own.
  for (const change of flags.includes("--numstat") ? changes : []) {
    const counts = next();
    const [added, removed] = counts.split("\t", 2);
    if (counts === `${added}\t${removed}\t`) position += 2;
    if (added !== "-" && !hasGitlink(change)) change.lines = { added: Number(added), removed: Number(removed) };
  }
  return changes;
}
