// Untracked files, and which of them are too large to put into the person's repository unasked.
// Their names are in Latin-1, which keeps the bytes of one that is not UTF-8.
import { lstat } from "node:fs/promises";
import { relative, sep } from "node:path";
import type { Git } from "./git.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_TOTAL_BYTES = 128 * 1024 * 1024;
const STATS_AT_ONCE = 256;

export interface Measured {
  path: string;
  size: number;
  mtimeMs: number;
}

/** Nothing that git ignores. */
export async function listUntracked(git: Git, env?: Record<string, string>) {
  const listing = await git.bytes(["ls-files", "--others", "--exclude-standard", "-z"], { env });
  const names = listing.toString("latin1").match(/[^\0]+/g) ?? [];
  return {
    files: names.filter((name) => !name.endsWith("/")),
    repositories: names.flatMap((name) => (name.endsWith("/") ? name.slice(0, -1) : [])),
  };
}

export function outside(git: Git, folders: string[], paths: string[]): string[] {
  const prefixes = folders.map((folder) => {
    const steps = relative(git.folder, folder).replaceAll(sep, "/");
    return steps && Buffer.from(`${steps}/`).toString("latin1");
  });
  return paths.filter((path) => !prefixes.some((prefix) => path.startsWith(prefix)));
}

export async function splitBySize(git: Git, paths: string[]): Promise<{ small: string[]; large: Measured[] }> {
  const small: string[] = [];
  const large: Measured[] = [];
  let totalBytes = 0;
  for (const file of (await measure(git, paths)).sort((a, b) => a.size - b.size)) {
    totalBytes += file.size;
    if (file.size > MAX_FILE_BYTES || totalBytes > MAX_TOTAL_BYTES) large.push(file);
    else small.push(file.path);
  }
  return { small, large };
}

export const onDisk = (git: Git, rawPath: string): Buffer =>
  Buffer.concat([Buffer.from(git.folder + sep), Buffer.from(rawPath, "latin1")]);

export async function measure(git: Git, paths: string[]): Promise<Measured[]> {
  const files: Measured[] = [];
  for (let first = 0; first < paths.length; first += STATS_AT_ONCE) {
    const batch = paths.slice(first, first + STATS_AT_ONCE).map(async (path) => {
      const stats = await lstat(onDisk(git, path)).catch(() => undefined); // it has just been deleted
      return stats ? [{ path, size: stats.size, mtimeMs: stats.mtimeMs }] : [];
    });
    files.push(...(await Promise.all(batch)).flat());
  }
  return files;
}
