// Changing files in a checkout without losing what was there.
import { randomUUID } from "node:crypto";
import { lstat, readdir } from "node:fs/promises";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { commitOf, commitTree, emptyTree } from "../git/commits.ts";
import { withDisabledFilter } from "../git/filters.ts";
import type { Git } from "../git/git.ts";
import { nulTerminated, withPrivateIndex } from "../git/index-file.ts";
import { onDisk } from "../git/untracked.ts";
import { markerOf, withoutMarkers } from "./checkpoint.ts";
import { type Change, changedPaths, compareTrees, GITLINK, rawPathOf, readable } from "./trees.ts";

const NAMES_IN_MESSAGE = 20;
const NAMES_IN_DATA = 1000;

export function nameList(names: string[]): string {
  const shown = names.slice(0, NAMES_IN_MESSAGE).map((name) => (/^[\w./-]+$/.test(name) ? name : JSON.stringify(name)));
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

/** A refusal that names the files at fault, in its message and as `data.files`. */
export function refusalOver(problem: string, rawPaths: string[], cure: string): ProtocolError {
  const files = rawPaths.map(readable);
  const message = `${problem}: ${nameList(files)}. Nothing was changed. ${cure}`;
  return new ProtocolError(ErrorCode.conflict, message, { files: files.slice(0, NAMES_IN_DATA) });
}

/** For changes that lack a file's content, since its filter was disabled when their checkpoint was taken. */
export function refuseWithheld(changes: Change[]): void {
  refuseFilters(changes.filter(({ after }) => markerOf(after)?.kind === "filtered").map(rawPathOf));
}

/** For changes that lead to the tree `wanted`: without its filter, git can neither check a file nor write it. */
export async function refuseUnfiltered(git: Git, changes: Change[], wanted: string): Promise<void> {
  const isFile = (entry: Change["after"]) => entry?.mode.startsWith("100") || markerOf(entry)?.kind === "filtered";
  const paths = changes.filter(({ before, after }) => isFile(before) || isFile(after)).map(rawPathOf);
  const found = await Promise.all([withDisabledFilter(git, paths), withDisabledFilter(git, paths, wanted)]);
  refuseFilters([...new Set(found.flat())]);
}

function refuseFilters(paths: string[]): void {
  if (paths.length === 0) return;
  const problem = "These files need a git filter, which does not run in an untrusted repository";
  throw refusalOver(problem, paths, "Run `hostler trust` there, and try again.");
}

/**
 * Takes the files from the checkpoint `now` to the tree `wanted`, and leaves the index alone. It changes nothing if
 * one of them has been edited since `now`. Returns the ref that keeps `now`, unless HEAD has all that is replaced.
 */
export async function rewriteFiles(git: Git, now: string, wanted: string, reason: string): Promise<string | undefined> {
  const changes = await compareTrees(git, now, wanted);
  await refuseObstacles(git, changes);
  const ref = await keep(git, now, changes, reason);
  await withPrivateIndex(git, async (env) => {
    await git.run(["read-tree", now], { env });
    // Git overwrites only files that its index has seen on disk.
    const replaced = changes.flatMap(({ before }) => (before && before.mode !== GITLINK ? before.path : []));
    await git.run(["update-index", "-z", "--stdin"], { env, input: nulTerminated(replaced) });
    await git.run(["read-tree", "-m", "-u", "--no-sparse-checkout", now, wanted], { env });
  });
  return ref;
}

/** Git would overwrite an ignored file without a word, and no checkpoint holds one. */
export async function refuseObstacles(git: Git, changes: Change[]): Promise<void> {
  const known = new Set(changes.flatMap(({ before }) => before?.path ?? []));
  const added = changes.flatMap(({ before, after }) => (after && (!before || before.mode === GITLINK) ? after : []));
  const stats = (path: string) => lstat(onDisk(git, path)).catch(() => undefined);
  const unknownAt = async (path: string): Promise<string[]> => {
    const found = await stats(path);
    if (!found?.isDirectory()) return found && !known.has(path) ? [path] : [];
    const names = await readdir(onDisk(git, path), "latin1");
    return (await Promise.all(names.map((name) => unknownAt(`${path}/${name}`)))).flat();
  };

  const obstacles: string[][] = [];
  for (const { path, mode } of added) if (mode !== GITLINK) obstacles.push(await unknownAt(path));
  for (const folder of new Set(added.flatMap(({ path }) => foldersAbove(path)))) {
    if (!known.has(folder) && (await stats(folder))?.isDirectory() === false) obstacles.push([folder]);
  }
  const paths = obstacles.flat();
  if (paths.length > 0) throw refusalOver("This would overwrite files that git ignores", paths, "Move them first.");
}

const foldersAbove = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

async function keep(git: Git, checkpoint: string, changes: Change[], reason: string): Promise<string | undefined> {
  const head = await commitOf(git, "HEAD");
  const committed = head ?? (await emptyTree(git));
  const uncommitted = await changedPaths(git, committed, checkpoint);
  if (!changes.some((change) => uncommitted.has(rawPathOf(change)))) return undefined;
  const { tree } = await withoutMarkers(git, committed, checkpoint);
  const ref = `refs/hostler/overwritten/${randomUUID().slice(0, 8)}`;
  await git.run(["update-ref", ref, await commitTree(git, tree, head ? [head] : [], `Before ${reason}`), ""]);
  return ref;
}
