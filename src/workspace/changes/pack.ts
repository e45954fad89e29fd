// Carrying a worktree's work from one clone of a repository to another.
import { commitTree } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import type { Source } from "./merge.ts";

const RECENT_COMMITS = 500;

/** Commits that the other clone need not send again, if it has them too. */
export async function knownCommits(git: Git): Promise<string[]> {
  const lists = await Promise.all([
    git.run(["rev-list", `--max-count=${RECENT_COMMITS}`, "--ignore-missing", "HEAD"]),
    git.run([
      "for-each-ref",
      `--count=${RECENT_COMMITS}`,
      "--sort=-committerdate",
      "--format=%(objectname)",
      "refs/heads",
      "refs/remotes",
    ]),
  ]);
  return [...new Set(lists.join("\n").match(/.+/g))];
}

/** All that a merge of `source` needs, less what `haves` lead to. Absent if that is over `maxBytes`. */
export async function packWork(
  git: Git,
  source: Source,
  haves: string[],
  maxBytes: number,
): Promise<Buffer | undefined> {
  const { now, head, startCommit } = source;
  const tip = await commitTree(git, now, [...new Set([head ?? startCommit, startCommit])], "Work for another clone");
  const kinds = await git.run(["cat-file", "--batch-check=%(objectname) %(objecttype)"], { input: lines(haves) });
  const shared = [...kinds.matchAll(/^(\w+) commit$/gm)].map(([, oid]) => `^${oid}`);
  const pack = await git.bytes(["pack-objects", "--revs", "--stdout", "--quiet"], {
    input: lines([tip, ...shared]),
    window: { start: 0, length: maxBytes + 1 },
  });
  return pack.length > maxBytes ? undefined : pack;
}

/** Git refuses the whole pack if an object is malformed, names `.git`, or refers to one that is missing. */
export async function unpackWork(git: Git, pack: Buffer): Promise<void> {
  await git.run(["unpack-objects", "--strict", "-q"], { input: pack });
}

const lines = (items: string[]): string => items.map((item) => `${item}\n`).join("");
