// Merging a worktree's work, committed or not, into a checkout that may have uncommitted work of its own.
// All of it is worked out on tree objects before any file is touched.
import { GitError } from "../git/process.ts";
import { commitOf, commitTree, emptyTree, treeOf } from "../git/commits.ts";
import { failureOf, type Git } from "../git/git.ts";
import { refreshIndex, withPrivateIndex } from "../git/index-file.ts";
import { listUntracked } from "../git/untracked.ts";
import { editedSubmodules } from "../worktrees/submodules.ts";
import { withoutMarkers } from "./checkpoint.ts";
import { identity, refuseUnfinished } from "./commit.ts";
import { refusalOver, refuseObstacles, refuseUnfiltered, refuseWithheld, rewriteFiles } from "./rewrite.ts";
import { type Change, changedPaths, compareTrees, GITLINK, listChanges, nameOf, rawPathOf, readable } from "./trees.ts";

export interface Destination {
  /** At the checkout that has `ref`, if one does. */
  git: Git;
  /** A branch's, or HEAD. */
  ref: string;
  /** How to name it to a person. */
  name: string;
  /** A checkpoint of that checkout. */
  now?: string;
}

/**
 * An earlier merge of the same worktree: it took the changes from `base` to `work`, and may have made a commit.
 * Each is a tree with the commit that it stood on, since a ref to a commit of it would show in `git log --all`.
 * One that has no head is a commit itself.
 */
export interface Merged {
  base: string;
  baseHead?: string;
  work: string;
  workHead?: string;
  landed?: string;
}

/** A worktree's work. The destination's repository has to hold these objects. */
export interface Source {
  now: string;
  head?: string;
  startCommit: string;
  /** Its submodules and nested repositories that have work in them. */
  nested: string[];
  merged?: Merged;
  /** It is in another clone, which has the destination's commits only once they are pushed. */
  isElsewhere?: boolean;
}

export interface MergePlan {
  into: Destination;
  /** The commit that `into.ref` is at. */
  head?: string;
  work: { tree: string; head?: string };
  /** What the next merge is to know of this one. */
  merged: Merged;
  /** What the merge does to the destination's files. */
  changes: Change[];
  /** The source's untracked files that are too large to go along. */
  large: Change[];
  /** The source's submodules and nested repositories that have work in them, which does not go along either. */
  repositories: string[];
  /** The destination's trees afterwards. There is none to commit if the work builds on uncommitted edits there. */
  files: string;
  committed?: { tree: string; staged?: { from: string; to: string } };
}

interface MergeOutcome {
  merged: Merged;
  whyUncommitted?: string;
  /** The ref that keeps the uncommitted edits to the files that it changed. */
  keptIn?: string;
}

/** `git` is at the worktree, and `now` is a checkpoint of it. */
export async function readSource(git: Git, now: string, startCommit: string): Promise<Source> {
  await refuseUnfinished(git);
  const { repositories } = await listUntracked(git);
  const nested = [...(await editedSubmodules(git)), ...repositories.map(readable)];
  return { now, head: await commitOf(git, "HEAD"), startCommit, nested };
}

/** Changes nothing, and throws if the merge cannot be made. */
export async function planMerge(source: Source, into: Destination): Promise<MergePlan> {
  const { git, now } = into;
  if (now) await refuseUnfinished(git);
  const head = await commitOf(git, into.ref);
  const headTree = head ? await treeOf(git, head) : await emptyTree(git);
  const since = await baseOf(git, source, head, now ?? headTree);
  const base = since.baseHead
    ? await commitTree(git, since.base, [...new Set([since.baseHead, source.startCommit])], "Merged before")
    : since.base;
  const { tree, unstored: large } = await withoutMarkers(git, base, source.now);
  refuseWithheld(large);
  const brought = await compareTrees(git, base, tree);
  await refuseUnfiltered(git, brought, tree);

  // With `base` as a second parent of both sides, git finds it as the merge base. It also finds any later commit
  // that the two histories share, as they do once the source has merged the destination to settle a conflict.
  const side = (content: string, parent?: string) =>
    commitTree(git, content, [...new Set([parent ?? base, base])], "One side of a merge");
  const theirs = await side(tree, source.head);
  const mergeInto = async (content: string) => mergeCommits(git, await side(content, head), theirs);

  const onHead = await mergeInto(headTree);
  const onFiles = now && now !== headTree ? await mergeInto(now) : onHead;
  if (!onFiles.tree) {
    throw onHead.tree
      ? refusalOver(
          `The merge conflicts with uncommitted work in ${git.folder}`,
          onFiles.conflicts,
          "Commit or undo those edits first.",
        )
      : refusalOver(
          `The merge conflicts with ${into.name}`,
          onFiles.conflicts,
          source.isElsewhere
            ? `Push ${into.name}. In the session's worktree, commit, pull ${into.name} and settle them; then try again.`
            : `In the session's worktree, commit, merge ${into.name} and settle them; then try again.`,
        );
  }
  const changes = await compareTrees(git, now ?? headTree, onFiles.tree);
  // A file that the destination has renamed is changed under another name.
  await refuseUnfiltered(git, changes, onFiles.tree);
  const moved = brought.filter(({ after }) => after?.mode === GITLINK);
  const repositories = [...new Set([...moved.map(nameOf), ...source.nested])];
  const work = { tree, head: source.head };
  const merged = { ...since, work: tree, workHead: source.head ?? source.startCommit };
  const plan = { into, head, work, merged, changes, large, repositories, files: onFiles.tree };
  if (now && now !== headTree) await refuseWiping(git, headTree, now, onFiles.tree);
  if (now) await refuseObstacles(git, changes);
  if (!onHead.tree || onHead.tree === headTree) return plan;
  if (!now) return { ...plan, committed: { tree: onHead.tree } };

  const from = await withPrivateIndex(git, (env) => git.run(["write-tree"], { env }));
  const to = from === headTree ? onHead.tree : (await mergeInto(from)).tree;
  return to ? { ...plan, committed: { tree: onHead.tree, staged: { from, to } } } : plan;
}

/** Files come first, so that a failure or a crash after them leaves the work merged, and only uncommitted. */
export async function carryOut(plan: MergePlan, message: string): Promise<MergeOutcome> {
  const { into, head, merged, committed } = plan;
  const { git, now } = into;
  const landed = committed && (await commitFor(plan, committed.tree, message));
  const hasFiles = now !== undefined && plan.changes.length > 0;
  const keptIn = hasFiles ? await rewriteFiles(git, now, plan.files, `merging into ${into.name}`) : undefined;
  if (!landed) return { merged, keptIn, whyUncommitted: "it builds on uncommitted edits there" };
  try {
    if (committed.staged) await git.run(["read-tree", "-m", "-i", committed.staged.from, committed.staged.to]);
    await git.run(["update-ref", "-m", "hostler: merge", into.ref, landed, head ?? ""]);
  } catch (error) {
    if (!hasFiles || !(error instanceof GitError)) throw error;
    return { merged, keptIn, whyUncommitted: error.message.split("\n", 1)[0]?.replace(/\.$/, "") };
  }
  if (now) await refreshIndex(git);
  return { merged: { ...merged, landed }, keptIn };
}

/** An earlier merge counts only while it is still there, so one that was undone can be made again. */
async function baseOf(
  git: Git,
  { startCommit, merged }: Source,
  head: string | undefined,
  files: string,
): Promise<Pick<Merged, "base" | "baseHead">> {
  if (!merged) return { base: startCommit };
  const { base, baseHead, work, workHead, landed } = merged;
  const goingOn = { base: work, baseHead: workHead };
  if (landed) return head && (await isAncestor(git, landed, head)) ? goingOn : { base: startCommit };
  const [brought, differing] = await Promise.all([changedPaths(git, base, work), changedPaths(git, base, files)]);
  return [...brought].some((path) => differing.has(path)) ? goingOn : { base, baseHead };
}

/** An agent that stashes or cleans its copy of the uncommitted edits would otherwise undo the originals. */
async function refuseWiping(git: Git, head: string, now: string, files: string): Promise<void> {
  const [before, after] = await Promise.all([changedPaths(git, head, now), changedPaths(git, head, files)]);
  const wiped = (await listChanges(git, now, files))
    .map(rawPathOf)
    .filter((path) => before.has(path) && !after.has(path));
  if (wiped.length === 0) return;
  throw refusalOver(
    `The worktree no longer has these uncommitted edits, so the merge would undo them in ${git.folder}`,
    wiped,
    "Put them back in the worktree or, if they are to go, commit or undo them first.",
  );
}

/** Keeps the source's own commits if git's merge of them gives this very tree. Otherwise the work is one commit. */
async function commitFor({ into: { git }, head, work }: MergePlan, tree: string, message: string): Promise<string> {
  const env = await identity(git);
  const commit = (content: string, parents: string[]) =>
    git.run(["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), content], { env, input: `${message}\n` });
  if (head && work.head && !(await isAncestor(git, work.head, head))) {
    for (const tip of [work.head, await commit(work.tree, [work.head])]) {
      if ((await mergeCommits(git, head, tip)).tree !== tree) continue;
      return (await isAncestor(git, head, tip)) ? tip : commit(tree, [head, tip]);
    }
  }
  return commit(tree, head ? [head] : []);
}

async function mergeCommits(git: Git, ours: string, theirs: string): Promise<{ tree?: string; conflicts: string[] }> {
  const flags = ["--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z"];
  const args = ["merge-tree", ...flags, ours, theirs];
  const result = await git.attempt(args);
  const [tree, ...paths] = result.stdout.toString("latin1").match(/[^\0]+/g) ?? [];
  if (!tree || result.code > 1) throw failureOf(args, result);
  // A file that is in a folder's way is listed under the name that git would move it to.
  const conflicts = [...new Set(paths.map((path) => path.replace(`~${ours}`, "").replace(`~${theirs}`, "")))];
  return result.code === 0 ? { tree, conflicts } : { conflicts };
}

const isAncestor = async (git: Git, older: string, newer: string): Promise<boolean> =>
  (await git.find(["merge-base", "--is-ancestor", older, newer])) !== undefined;
