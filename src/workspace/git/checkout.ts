// Where a folder stands in git, read from the file system so that no process is needed.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** The root of the working tree around a folder. */
export function checkoutOf(folder: string): string | undefined {
  for (let at = folder; ; at = dirname(at)) {
    if (isCheckout(at)) return at;
    if (at === dirname(at)) return undefined;
  }
}

/** Git itself passes over a `.git` folder that has no repository in it. */
export function isCheckout(folder: string): boolean {
  const marker = join(folder, ".git");
  return existsSync(marker) && (statSync(marker).isFile() || existsSync(join(marker, "HEAD")));
}

/** For a linked worktree, the repository that it belongs to. Any other checkout is its own. */
export function mainCheckoutOf(checkout: string): string {
  try {
    const link = join(checkout, ".git");
    const entry = gitFolderOf(checkout);
    // Any folder can claim a repository, and would gain its trust: the repository must name the folder too.
    if (realpathSync.native(resolve(entry, lineIn(join(entry, "gitdir")))) !== link) return checkout;
    const common = realpathSync.native(resolve(entry, lineIn(join(entry, "commondir"))));
    if (dirname(realpathSync.native(entry)) !== join(common, "worktrees")) return checkout;
    return basename(common) === ".git" ? dirname(common) : (submoduleOf(common) ?? common);
  } catch {
    return checkout; // .git is a folder, or belongs to a submodule
  }
}

/** It need not exist: a new repository has none. */
export function indexOf(checkout: string): string {
  const marker = join(checkout, ".git");
  return join(statSync(marker, { throwIfNoEntry: false })?.isFile() ? gitFolderOf(checkout) : marker, "index");
}

/** A submodule's repository lies apart from its checkout, and each names the other. */
function submoduleOf(repository: string): string | undefined {
  const [, named] = /^\s*worktree = (.+)$/m.exec(readFileSync(join(repository, "config"), "utf8")) ?? [];
  const checkout = named && resolve(repository, named);
  return checkout && existsSync(checkout) && gitFolderOf(checkout) === repository ? checkout : undefined;
}

const gitFolderOf = (checkout: string): string =>
  resolve(checkout, lineIn(join(checkout, ".git")).replace(/^gitdir: /, ""));

const lineIn = (file: string): string => readFileSync(file, "utf8").replace(/\r?\n$/, "");
