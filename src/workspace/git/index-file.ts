// Reading and writing git's index, or a private copy of it.
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeWorkFolder } from "../../config/work-folder.ts";
import { indexOf } from "./checkout.ts";
import type { Git } from "./git.ts";

export interface Entry {
  /** From the checkout's root, read as Latin-1 so that a name which is not UTF-8 keeps its bytes. */
  path: string;
  mode: string;
  oid: string;
}

/** For `-z --stdin`. */
export const nulTerminated = (lines: string[]): Buffer =>
  Buffer.from(lines.map((line) => `${line}\0`).join(""), "latin1");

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

/** Less any that are in conflict. */
export async function listIndex(git: Git, env?: Record<string, string>): Promise<Entry[]> {
  const lines = (await git.bytes(["ls-files", "--stage", "-z"], { env })).toString("latin1").split("\0");
  return lines.flatMap((line) => {
    const [, mode = "", oid = "", path] = /^(\d+) (\w+) 0\t(.+)$/s.exec(line) ?? [];
    return path ? { path, mode, oid } : [];
  });
}

/** Changes the person's own index unless `env` names another. */
export async function stage(
  git: Git,
  changes: { before?: Entry; after?: Entry }[],
  env?: Record<string, string>,
): Promise<void> {
  const input = nulTerminated([
    ...changes.flatMap(({ before }) => (before ? `0 ${before.oid}\t${before.path}` : [])),
    ...changes.flatMap(({ after }) => (after ? `${after.mode} ${after.oid}\t${after.path}` : [])),
  ]);
  await git.run(["update-index", "-z", "--index-info"], { env, input });
}

/** Only saves git from reading those files again, so a failure does not matter. */
export async function refreshIndex(git: Git): Promise<void> {
  await git.attempt(["update-index", "-q", "--ignore-submodules", "--refresh"]);
}
