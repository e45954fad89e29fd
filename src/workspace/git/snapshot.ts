// A working tree as a tree object, made without touching the person's index, stash or branches.
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { hashUnfiltered } from "./filters.ts";
import type { Git } from "./git.ts";
import { nulTerminated, withPrivateIndex } from "./index-file.ts";
import { GitError } from "./process.ts";
import { smudgeOnceTrusted } from "./smudge.ts";
import { listUntracked, measure, type Measured, outside, splitBySize } from "./untracked.ts";

interface Snapshot {
  tree: string;
  /** Absent before the first commit. */
  head?: string;
  large: Measured[];
  /** Files that are new or may have changed, and whose filter is disabled. The tree has them as the index does. */
  filtered: Measured[];
}

const RAW_CHANGE = /:\d+ \d+ (\w+) \w+ (\w)\0([^\0]+)\0/g;

/**
 * Has untracked files, but not ignored ones, `large` ones, nested repositories, or those in `privateFolders`.
 * A submodule is there as the commit that it has checked out. `git` must be at the root of the checkout.
 */
export async function snapshotTree(git: Git, privateFolders: string[] = []): Promise<Snapshot> {
  await smudgeOnceTrusted(git);
  return withPrivateIndex(git, async (env) => {
    const [changed, untracked, head] = await Promise.all([
      git.bytes(["diff-files", "--raw", "--no-abbrev", "--ignore-submodules=dirty", "-z"], { env }),
      listUntracked(git, env),
      headOfOwnFolder(git),
    ]);
    const gone: string[] = [];
    const indexed = new Map<string, string>();
    const { small: present, large } = await splitBySize(git, outside(git, privateFolders, untracked.files));
    for (const [, oid = "", status, path = ""] of changed.toString("latin1").matchAll(RAW_CHANGE)) {
      (status === "D" ? gone : present).push(path);
      indexed.set(path, oid);
    }
    const unfiltered = await hashUnfiltered(git, present);
    const withheld = new Set(unfiltered.flatMap(({ path, oid }) => (oid === indexed.get(path) ? [] : path)));
    const storable = present.filter((path) => !withheld.has(path));

    const update = async (paths: string[], ...flags: string[]): Promise<void> => {
      if (paths.length === 0) return;
      const input = nulTerminated(paths);
      await git.run(["update-index", "--no-split-index", ...flags, "-z", "--stdin"], { env, input });
    };
    await update(gone, "--force-remove");
    await update(storable, "--add", "--remove", "--replace");
    return { tree: await git.run(["write-tree"], { env }), head, large, filtered: await measure(git, [...withheld]) };
  });
}

/** Refuses another folder, or a repository could have any on the machine stored, shown and overwritten as its own. */
async function headOfOwnFolder(git: Git): Promise<string | undefined> {
  const said = await git.run(["rev-parse", "--show-toplevel", "--revs-only", "HEAD"]);
  const [, files = "", head] = /^(.*?)(?:\n([0-9a-f]{40,64}))?$/s.exec(said) ?? [];
  if (resolve(files) !== (await realpath(git.folder))) {
    throw new GitError(`The repository in ${git.folder} sets core.worktree to another folder, ${files}. Unset it.`);
  }
  return head;
}
