// Reading and making commits without touching a checkout.
import type { Git } from "./git.ts";

export const HOST_IDENTITY = {
  GIT_AUTHOR_NAME: "Hostler",
  GIT_AUTHOR_EMAIL: "hostler@localhost",
  GIT_COMMITTER_NAME: "Hostler",
  GIT_COMMITTER_EMAIL: "hostler@localhost",
};

/** Safe for a name that someone typed. There is none for HEAD in a repository with no commit. */
export async function commitOf(git: Git, name: string): Promise<string | undefined> {
  if (name.includes("\0")) return undefined;
  const { code, stdout } = await git.attempt(["rev-parse", "--verify", "-q", "--end-of-options", `${name}^{commit}`]);
  return code === 0 ? /^[0-9a-f]+$/m.exec(stdout.toString())?.[0] : undefined;
}

/** Those of these objects that the repository has. */
export async function existing(git: Git, objects: string[]): Promise<string[]> {
  const input = objects.map((oid) => `${oid}\n`).join("");
  return (await git.run(["cat-file", "--batch-check=%(objectname)"], { input })).match(/^\w+$/gm) ?? [];
}

/** None on a detached HEAD. */
export async function currentBranch(git: Git): Promise<string | undefined> {
  return (await git.find(["symbolic-ref", "-q", "HEAD"]))?.replace(/^refs\/heads\//, "");
}

export const treeOf = (git: Git, commit: string): Promise<string> => git.run(["rev-parse", `${commit}^{tree}`]);

export const emptyTree = (git: Git): Promise<string> => git.run(["mktree"]);

/** A commit of the host's own, which needs no identity or key of the person's and moves no branch. */
export function commitTree(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree];
  return git.run(args, { input: `${message.replaceAll("\0", "")}\n`, env: HOST_IDENTITY });
}
