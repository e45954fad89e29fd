import { statSync } from "node:fs";
import { resolve } from "node:path";
import { usageError } from "./exit.ts";

/** That of `--cwd`, or else this one. A host named by `--url` has folders of its own, and checks them itself. */
export function workingFolder({ cwd = ".", url }: { cwd?: string; url?: string }): string {
  const folder = resolve(cwd);
  if (!url && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw usageError(`${folder} is not a folder. Check --cwd.`);
  }
  return folder;
}
