// Adding a worktree to a repository, and taking it off again.
import { existsSync, lstatSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { CheckoutState } from "../../store/records.ts";
import { mainCheckoutOf } from "../git/checkout.ts";
import { failureOf, type Git } from "../git/git.ts";
import { noteUnsmudged } from "../git/smudge.ts";
import { branchTip } from "./state.ts";

/** HEAD is detached if the branch has moved or is checked out elsewhere. `unsmudged` files lack their filter. */
export async function checkOut(repository: Git, path: string, { head, branch, commit }: CheckoutState) {
  const add = ["worktree", "add", "--no-checkout"];
  const isOnBranch =
    branch !== undefined &&
    (await ensureBranch(repository, branch, head)) === head &&
    (await repository.attempt([...add, "--", path, branch])).code === 0;
  if (!isOnBranch) await repository.run([...add, "--detach", "--", path, head]);

  // Only now, since the config that applies in the new folder may differ, and with it the filters to distrust.
  const git = repository.at(path);
  await git.run(["read-tree", "--reset", "-u", commit]);
  const unsmudged = await noteUnsmudged(git);
  if (commit !== head) await git.run(["read-tree", "--reset", `${commit}^2`]);
  return { isDetached: !isOnBranch && branch !== undefined, unsmudged };
}

/** Makes it at `head` unless it exists, and resolves with its tip. */
async function ensureBranch(repository: Git, branch: string, head: string): Promise<string> {
  const create = ["update-ref", `refs/heads/${branch}`, head, ""];
  const result = await repository.attempt(create);
  const tip = result.code === 0 ? head : await branchTip(repository, branch);
  if (!tip) throw failureOf(create, result);
  return tip;
}

/** For a worktree whose folder has gone. Unlike `git worktree prune`, it leaves the person's own alone. */
export async function unregister(repository: Git, path: string): Promise<void> {
  // It fails if git has forgotten the worktree already.
  if (!occupies(path)) await repository.attempt(["worktree", "remove", "--force", "--force", "--", path]);
}

/** For one whose `git worktree add` was killed. Git cannot remove an entry that it had only half written. */
export async function removeHalfMade(repository: Git, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true });
  const entries = resolve(repository.folder, await repository.run(["rev-parse", "--git-path", "worktrees"]));
  for (const name of existsSync(entries) ? await readdir(entries) : []) {
    const named = await readFile(join(entries, name, "gitdir"), "utf8").catch(() => "");
    const isIt = resolve(entries, name, named.trimEnd()) === join(path, ".git");
    if (isIt) await rm(join(entries, name), { recursive: true, force: true });
  }
}

/** False for a link to one, and for a folder that its repository no longer knows. */
export const isWorktree = (path: string): boolean => mainCheckoutOf(path) !== path;

/** Unlike `existsSync`, true for a broken link. */
export const occupies = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
