// A worktree's submodules are clones of those in the checkout that it came from, so they need no network.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isCheckout } from "../git/checkout.ts";
import { commitOf } from "../git/commits.ts";
import { GitError } from "../git/process.ts";
import type { Git } from "../git/git.ts";

const LOCAL_ONLY = { GIT_ALLOW_PROTOCOL: "file", GIT_NO_LAZY_FETCH: "1" };

/** Resolves with the paths of those that stay empty. `kept` holds the ones that will be moved back in. */
export async function cloneSubmodules(git: Git, source: string, kept: string): Promise<string[]> {
  const empty: string[] = [];
  for (const { path, commit } of await submodulesAt(git)) {
    if (isCheckout(join(kept, path))) continue;
    const origin = git.at(join(source, path));
    if (!isCheckout(origin.folder) || !(await commitOf(origin, commit))) {
      empty.push(path);
      continue;
    }
    const clone = git.at(join(git.folder, path));
    await git.run(["clone", "--no-checkout", "--origin=origin", "--", origin.folder, clone.folder], {
      env: LOCAL_ONLY,
    });
    await clone.run(["checkout", "--detach", commit]);
    const url = await origin.find(["config", "remote.origin.url"]);
    if (url) await clone.run(["config", "--", "remote.origin.url", url]);
    const nested = await cloneSubmodules(clone, origin.folder, join(kept, path));
    empty.push(...nested.map((each) => `${path}/${each}`));
  }
  return empty;
}

/** Those that hold nothing but what cloning them again would give. */
export async function untouchedSubmodules(git: Git, source: string): Promise<string[]> {
  const untouched: string[] = [];
  for (const { path, commit } of await submodulesAt(git)) {
    const clone = git.at(join(git.folder, path));
    const origin = git.at(join(source, path));
    if (!isCheckout(clone.folder) || !isCheckout(origin.folder) || !(await commitOf(origin, commit))) continue;
    try {
      const differences = await Promise.all([
        clone.run(["status", "--porcelain", "--ignored", "--untracked-files=normal"]),
        clone.run(["rev-list", "-1", "--all", "--reflog", "--not", "--remotes", commit]),
      ]);
      const isSame = !differences.some(Boolean) && (await commitOf(clone, "HEAD")) === commit;
      const nested = isSame ? await submodulesAt(clone) : [];
      const filled = nested.filter((each) => isCheckout(join(clone.folder, each.path)));
      if (isSame && filled.length === (await untouchedSubmodules(clone, origin.folder)).length) untouched.push(path);
    } catch (error) {
      if (!(error instanceof GitError)) throw error; // one that git cannot read is kept as it is
    }
  }
  return untouched;
}

/** Those with uncommitted work in them. */
export async function editedSubmodules(git: Git): Promise<string[]> {
  const edited: string[] = [];
  for (const { path } of await submodulesAt(git)) {
    const clone = git.at(join(git.folder, path));
    if (isCheckout(clone.folder) && (await clone.attempt(["status", "--porcelain"])).stdout.length > 0) {
      edited.push(path);
    }
  }
  return edited;
}

async function submodulesAt(git: Git): Promise<{ path: string; commit: string }[]> {
  if (!existsSync(join(git.folder, ".gitmodules"))) return [];
  return (await git.list(["ls-files", "--stage", "-z"])).flatMap((entry) => {
    const [, commit, path] = /^160000 (\w+) 0\t(.+)$/s.exec(entry) ?? [];
    return commit && path ? [{ path, commit }] : [];
  });
}
