// Files whose filter does not run, since their repository is untrusted. On disk such a file may be the plain text of
// what git must store encrypted, so it is never stored. Names are in Latin-1.
import { lstat } from "node:fs/promises";
import type { Git } from "./git.ts";
import { type Entry, listIndex, nulTerminated, withPrivateIndex } from "./index-file.ts";
import { onDisk } from "./untracked.ts";

/** Those of `paths` whose filter is disabled, by the attributes on disk or else by those in `tree`. */
export async function withDisabledFilter(git: Git, paths: string[], tree?: string): Promise<string[]> {
  const disabled = await git.disabledFilters();
  if (disabled.size === 0 || paths.length === 0) return [];
  const check = (flags: string[], env?: Record<string, string>) =>
    git.bytes(["check-attr", ...flags, "-z", "--stdin", "filter"], { env, input: nulTerminated(paths) });
  const listing = await (tree === undefined
    ? check([])
    : withPrivateIndex(git, (env) => git.run(["read-tree", tree], { env }).then(() => check(["--cached"], env))));
  return [...listing.toString("latin1").matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].flatMap(
    ([, path = "", name = ""]) => (disabled.has(Buffer.from(name, "latin1").toString()) ? path : []),
  );
}

/** Those of `paths` that are files with a disabled filter, each with the id of its unfiltered content. Stores nothing. */
export async function hashUnfiltered(git: Git, paths: string[]): Promise<Entry[]> {
  const files: string[] = [];
  for (const path of await withDisabledFilter(git, paths)) {
    if ((await lstat(onDisk(git, path)).catch(() => undefined))?.isFile()) files.push(path);
  }
  if (files.length === 0) return [];
  return withPrivateIndex(git, async (env) => {
    await git.run(["read-tree", "--empty"], { env });
    const hash = ["update-index", "--add", "--remove", "--info-only", "-z", "--stdin"];
    await git.run(hash, { env, input: nulTerminated(files) });
    return listIndex(git, env);
  });
}
