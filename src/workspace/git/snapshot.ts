// A working tree as a tree object, made without touching the person's index, stash or branches.
import { copyFile, mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Git } from "./git.ts";

/** Picks the untracked files to store. Their names are in Latin-1, which keeps the bytes of one that is not UTF-8. */
export type Sift = (untracked: string[]) => string[] | Promise<string[]>;

/**
 * Has untracked files, but neither ignored ones nor nested repositories. A submodule is there as the commit that it
 * has checked out. `git` must be at the root of the checkout.
 */
export function snapshotTree(git: Git, sift: Sift = (all) => all): Promise<string> {
  return withPrivateIndex(git, async (env) => {
    const [changed, untracked] = await Promise.all([
      git.bytes(["diff-files", "--name-status", "--ignore-submodules=dirty", "-z"], { env }),
      git.bytes(["ls-files", "--others", "--exclude-standard", "-z"], { env }),
    ]);
    const gone: string[] = [];
    const names = untracked.toString("latin1").match(/[^\0]+/g) ?? [];
    const present = [...(await sift(names.filter((path) => !path.endsWith("/"))))];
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
    return git.run(["write-tree"], { env });
  });
}

/** Gives `use` the environment that points git at a copy of the index. The copy knows which files are unchanged. */
export async function withPrivateIndex<Result>(
  git: Git,
  use: (env: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  const real = resolve(git.folder, await git.run(["rev-parse", "--git-path", "index"]));
  const folder = await mkdtemp(join(tmpdir(), "hostler-index-"));
  const copy = join(folder, "index");
  try {
    const written = await stat(real).catch(() => undefined); // a new repository has no index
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
