// What a checkout holds, as commits: where a worktree starts, and what is saved of it.
import { invalid } from "../../protocol/errors.ts";
import type { CheckoutState } from "../../store/records.ts";
import { commitOf, commitTree, currentBranch, emptyTree, treeOf } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import { withPrivateIndex } from "../git/index-file.ts";
import { snapshotTree } from "../git/snapshot.ts";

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

/** The most that can be had of a worktree whose folder has gone. */
export async function salvageState(git: Git, start: CheckoutState, last: CheckoutState): Promise<CheckoutState> {
  const head = last.branch === undefined ? undefined : await branchTip(git, last.branch);
  if (!head || head === last.head) return last;
  // Without the edits that it started with, its work would seem to undo them.
  const merged = await git.attempt(["merge-tree", "--write-tree", head, start.commit]);
  const committed = await treeOf(git, head);
  const files = merged.code === 0 ? merged.stdout.toString().trim() : committed;
  return { head, branch: last.branch, commit: await stash(git, head, files, committed) };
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
  return commitTree(git, files, [head, index], "Uncommitted work");
}

/** An index with a conflict in it makes no tree. */
async function stagedTree(git: Git): Promise<string | undefined> {
  const { code, stdout } = await withPrivateIndex(git, (env) => git.attempt(["write-tree"], { env }));
  return code === 0 ? stdout.toString().trim() : undefined;
}
