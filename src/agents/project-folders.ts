import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export const isRepositoryRoot = (folder: string): boolean => existsSync(join(folder, ".git"));

/** Where a runtime looks for a project's files: from the root of the repository, or else of the disk, down to `cwd`. */
export function projectFolders(cwd: string): string[] {
  const parent = dirname(cwd);
  return parent === cwd || isRepositoryRoot(cwd) ? [cwd] : [...projectFolders(parent), cwd];
}
