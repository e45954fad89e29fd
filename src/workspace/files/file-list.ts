// The paths under a folder that a person might mention. They are relative, with "/" between the steps.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "../git/git.ts";

const MAX_TRACKED = 500_000;
const MAX_WALKED = 100_000;
const MAX_WALKED_FOLDERS = 10_000;

/** `git` runs in the folder. Where it is absent, fails or ignores the whole folder, the folder is walked. */
export async function listFiles(folder: string, git: Git | undefined): Promise<string[]> {
  const listed = await git?.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).catch(() => []);
  const found = listed?.length ? listed.slice(0, MAX_TRACKED) : await walk(folder);
  const paths = new Set<string>();
  for (const file of found) {
    // Adds the folders above it too. Git ends the name of a nested repository with a slash.
    let path = file.endsWith("/") ? file.slice(0, -1) : file;
    for (; path && !paths.has(path); path = path.slice(0, Math.max(0, path.lastIndexOf("/")))) paths.add(path);
  }
  return [...paths];
}

/** Level by level, so that the bounds cut off the deepest. It enters no link, hidden folder or node_modules. */
async function walk(root: string): Promise<string[]> {
  const found: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    // One that cannot be read has nothing to offer.
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      const path = folder + entry.name;
      if (entry.isDirectory() && (entry.name.startsWith(".") || entry.name === "node_modules")) continue;
      if (entry.isDirectory() && folders.length < MAX_WALKED_FOLDERS) folders.push(`${path}/`);
      if (found.push(path) === MAX_WALKED) return found;
    }
  }
  return found;
}
