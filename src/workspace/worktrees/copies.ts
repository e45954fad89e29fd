// The git-ignored files, such as .env, that the settings ask to have in every worktree.
import { constants } from "node:fs";
import { cp, lstat, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Git } from "../git/git.ts";
import { occupies } from "./check-out.ts";

const LARGEST_COMPARED_BYTES = 16 * 1024 * 1024;

/** A link is copied as a link, and nothing is written over a file or through a link. */
export async function copyIgnored(source: Git, worktree: string, patterns: string[]): Promise<void> {
  for (const path of await matching(source, patterns)) {
    const target = join(worktree, path);
    if (!(await hasPlainFolders(worktree, dirname(path))) || occupies(target)) continue;
    await cp(join(source.folder, path), target, { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  }
}

/** Those that are still as their originals are. */
export async function unchangedCopies(source: Git, worktree: string, patterns: string[]): Promise<string[]> {
  const unchanged: string[] = [];
  for (const path of await matching(source, patterns)) {
    const [original, copy] = await Promise.all([source.folder, worktree].map((root) => smallFile(join(root, path))));
    if (original && copy?.equals(original)) unchanged.push(path);
  }
  return unchanged;
}

async function matching(git: Git, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const list = ["ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--"];
  const globs = patterns.map((pattern) => `:(glob)${pattern}`);
  const paths = await git.list([...list, ...globs], { env: { GIT_LITERAL_PATHSPECS: "0" } });
  return paths.filter((path) => !path.endsWith("/")); // a nested repository
}

async function hasPlainFolders(root: string, folder: string): Promise<boolean> {
  if (folder === ".") return true;
  if (!(await hasPlainFolders(root, dirname(folder)))) return false;
  return !occupies(join(root, folder)) || (await lstat(join(root, folder))).isDirectory();
}

async function smallFile(path: string): Promise<Buffer | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isFile() && stats.size <= LARGEST_COMPARED_BYTES ? readFile(path) : undefined;
}
