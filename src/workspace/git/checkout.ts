// Where a folder stands in git, read from the file system so that no process is needed.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** The root of the working tree around a folder. */
export function checkoutOf(folder: string): string | undefined {
  for (let at = folder; ; at = dirname(at)) {
    if (existsSync(join(at, ".git"))) return at;
    if (at === dirname(at)) return undefined;
  }
}

/** For a linked worktree, the repository that it belongs to. Any other checkout is its own. */
export function mainCheckoutOf(checkout: string): string {
  try {
    const link = join(checkout, ".git");
    const entry = resolve(checkout, lineIn(link).replace(/^gitdir: /, ""));
    // Any folder can claim a repository, and would gain its trust: the repository must name the folder too.
    if (realpathSync.native(resolve(entry, lineIn(join(entry, "gitdir")))) !== link) return checkout;
    const common = realpathSync.native(resolve(entry, lineIn(join(entry, "commondir"))));
    if (dirname(realpathSync.native(entry)) !== join(common, "worktrees")) return checkout;
    return basename(common) === ".git" ? dirname(common) : common;
  } catch {
    return checkout; // .git is a folder, or belongs to a submodule
  }
}

const lineIn = (file: string): string => readFileSync(file, "utf8").replace(/\r?\n$/, "");
