// What must be known of a worktree before any of it is removed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { invalid } from "../../protocol/errors.ts";
import { readable } from "../changes/trees.ts";
import type { Git } from "../git/git.ts";
import { snapshotTree } from "../git/snapshot.ts";
import { occupies } from "./check-out.ts";

/** What git keeps in a worktree's entry in the repository, and would lose with it. */
const HELD_BY_GIT = {
  MERGE_HEAD: "a merge is under way in it",
  "rebase-merge": "a rebase is under way in it",
  "rebase-apply": "a rebase is under way in it",
  CHERRY_PICK_HEAD: "a cherry-pick is under way in it",
  REVERT_HEAD: "a revert is under way in it",
  modules: "git keeps submodules' repositories with it",
  locked: "it is locked with `git worktree lock`",
};

export async function refuseUnsavable(git: Git): Promise<void> {
  const entry = await git.run(["rev-parse", "--absolute-git-dir"]);
  const reason = Object.entries(HELD_BY_GIT).find(([name]) => existsSync(join(entry, name)))?.[1];
  if (reason) throw invalid(`${reason}.`);
}

/** The files whose edits no snapshot has, since their filter is disabled. */
export async function withheldFiles(git: Git, privateFolders?: string[]): Promise<string[]> {
  if ((await git.disabledFilters()).size === 0) return [];
  return (await snapshotTree(git, privateFolders)).filtered.map(({ path }) => readable(path));
}

/** The files that git has been told not to look at, whose edits no snapshot has. */
export async function unwatchedFiles(git: Git): Promise<string[]> {
  const entries = await git.list(["ls-files", "-v", "-z"]);
  const paths = entries.filter((entry) => /^[a-zS] /.test(entry)).map((entry) => entry.slice(2));
  return paths.filter((path) => occupies(join(git.folder, path)));
}
