// What a checkout holds, as commits: where a worktree starts, and what is saved of it.
import { invalid } from "../../protocol/errors.ts";
import type { CheckoutState } from "../../store/records.ts";
import { carryOver, type Checkpoint, withoutMarkers } from "../changes/checkpoint.ts";
import { nameOf } from "../changes/trees.ts";
import { commitOf, commitTree, currentBranch, emptyTree, existing, treeOf } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import { withPrivateIndex } from "../git/index-file.ts";
import { snapshotTree } from "../git/snapshot.ts";

const STASH_MESSAGE = "Uncommitted work";

/** The checkout as it is now, with the uncommitted edits and untracked files that a snapshot has. Changes no ref. */
export async function captureState(git: Git, privateFolders?: string[]): Promise<CheckoutState> {
  const [found, branch, { tree: files }, staged] = await Promise.all([
    commitOf(git, "HEAD"),
    currentBranch(git),
    snapshotTree(git, privateFolders),
    stagedTree(git),
  ]);
  // A worktree needs a commit to stand on.
  const head = found ?? (await commitTree(git, await emptyTree(git), [], "Start with no files"));
  return { head, branch, commit: await stash(git, head, files, staged ?? files) };
}

/** A branch or other commit, with no edits on top. The default is the checkout's own, if it has a commit. */
export async function stateAtBase(git: Git, base = "HEAD"): Promise<CheckoutState | undefined> {
  const branch = base === "HEAD" ? await currentBranch(git) : base;
  const tip = branch === undefined ? undefined : await branchTip(git, branch);
  if (tip) return { head: tip, branch, commit: tip };
  const commit = await commitOf(git, base);
  if (commit) return { head: commit, commit };
  if (branch === (await currentBranch(git))) return undefined;
  throw invalid(`There is no branch or commit ${JSON.stringify(base)} in ${git.folder}.`);
}

/**
 * The most that can be had of a worktree whose folder has gone. It was given `last`, and `seen` is a checkpoint since.
 * A file that has been committed after that is as its branch has it. `lost` are those that `seen` only marks.
 */
export async function salvageState(git: Git, last: CheckoutState, seen: Checkpoint | undefined) {
  const isFromCheckpoint = seen !== undefined && (await existing(git, [seen.tree])).length > 0;
  const known = isFromCheckpoint ? seen : { tree: await treeOf(git, last.commit), head: last.head };
  const stoodOn = (known.head && (await commitOf(git, known.head))) ?? last.head;
  const head = (last.branch === undefined ? undefined : await branchTip(git, last.branch)) ?? stoodOn;
  const fork = (await git.find(["merge-base", head, stoodOn])) ?? head;
  const [committed, forked, given] = await Promise.all([
    treeOf(git, head),
    treeOf(git, fork),
    treeOf(git, last.commit),
  ]);
  const { tree, unstored } = await withoutMarkers(git, forked, known.tree);
  const files = await carryOver(git, committed, forked, tree);
  // Only `last` knows what was staged.
  const commit = head === last.head && files === given ? last.commit : await stash(git, head, files, committed);
  return { state: { head, branch: last.branch, commit }, isFromCheckpoint, lost: unstored.map(nameOf) };
}

/** Of the `commit` of a state: its head, and when it was made. */
export async function readSaved(git: Git, commit: string): Promise<{ head: string; atSeconds: number }> {
  const text = await git.run(["cat-file", "commit", commit]);
  const parent = text.endsWith(`\n\n${STASH_MESSAGE}`) ? /^parent (\w+)\nparent /m.exec(text)?.[1] : undefined;
  return { head: parent ?? commit, atSeconds: Number(/^committer .*> (\d+)/m.exec(text)?.[1]) };
}

/** Takes only a branch's own name: "main~1" is none. */
export async function branchTip(git: Git, branch: string): Promise<string | undefined> {
  if (branch.includes("\0")) return undefined;
  const { code, stdout } = await git.attempt(["show-ref", "--verify", "--hash", `refs/heads/${branch}`]);
  return code === 0 ? stdout.toString().trim() : undefined;
}

/** Shaped as `git stash` shapes its commits, so that `git stash apply` takes it. */
async function stash(git: Git, head: string, files: string, staged: string): Promise<string> {
  if (files === staged && files === (await treeOf(git, head))) return head;
  const index = await commitTree(git, staged, [head], "Staged changes");
  return commitTree(git, files, [head, index], STASH_MESSAGE);
}

/** An index with a conflict in it makes no tree. */
async function stagedTree(git: Git): Promise<string | undefined> {
  const { code, stdout } = await withPrivateIndex(git, (env) => git.attempt(["write-tree"], { env }));
  return code === 0 ? stdout.toString().trim() : undefined;
}
