// A working tree as a tree object, made without touching the person's index, stash or branches.
import { copyFile, realpath, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { makeWorkFolder } from "../../config/work-folder.ts";
import { indexOf } from "./checkout.ts";
import type { Git } from "./git.ts";
import { GitError } from "./process.ts";
import { listUntracked, type Measured, outside, splitBySize } from "./untracked.ts";

/**
 * Has untracked files, but not ignored ones, `large` ones, nested repositories, or those in `privateFolders`.
 * A submodule is there as the commit that it has checked out. `git` must be at the root of the checkout.
 */
export function snapshotTree(git: Git, privateFolders: string[] = []): Promise<{ tree: string; large: Measured[] }> {
  return withPrivateIndex(git, async (env) => {
    const [changed, untracked] = await Promise.all([
      git.bytes(["diff-files", "--name-status", "--ignore-submodules=dirty", "-z"], { env }),
      listUntracked(git, env),
      refuseOtherFolder(git),
    ]);
    const gone: string[] = [];
    const { small: present, large } = await splitBySize(git, outside(git, privateFolders, untracked.files));
    for (const [, status, path = ""] of changed.toString("latin1").matchAll(/(\w)\0([^\0]+)\0/g)) {
      (status === "D" ? gone : present).push(path);
    }

    const update = async (paths: string[], ...flags: string[]): Promise<void> => {
      if (paths.length === 0) return;
      const input = Buffer.from(`${paths.join("\0")}\0`, "latin1");
      await git.run(["update-index", "--no-split-index", ...flags, "-z", "--stdin"], { env, input });
    };
    await update(gone, "--force-remove");
    await update(present, "--add", "--remove", "--replace");
    return { tree: await git.run(["write-tree"], { env }), large };
  });
}

/**
 * Gives `use` the environment that points git at a copy of the index. The copy knows which files are unchanged.
 * `git` must be at the root of the checkout.
 */
export async function withPrivateIndex<Result>(
  git: Git,
  use: (env: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  const real = indexOf(git.folder);
  const folder = await makeWorkFolder(tmpdir(), "hostler-index");
  const copy = join(folder, "index");
  try {
    const written = await stat(real).catch(() => undefined);
    if (written) {
      await copyFile(real, copy);
      // Git rereads a file that is as new as the index, so a newer copy would hide an edit of the same size.
      await utimes(copy, written.atime, Math.floor(written.mtimeMs / 1000));
    }
    return await use({ GIT_INDEX_FILE: copy });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Otherwise a repository could have any folder on the machine stored, shown and overwritten as its own. */
async function refuseOtherFolder(git: Git): Promise<void> {
  const files = await git.run(["rev-parse", "--show-toplevel"]);
  if (resolve(files) !== (await realpath(git.folder))) {
    throw new GitError(`The repository in ${git.folder} sets core.worktree to another folder, ${files}. Unset it.`);
  }
}
