// Commits that go on the person's own branches.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { emptyTree, HOST_IDENTITY } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import { refreshIndex, stage, withPrivateIndex } from "../git/index-file.ts";
import { type Change, compareTrees } from "./trees.ts";

const UNFINISHED = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

export async function refuseUnfinished(git: Git): Promise<void> {
  const folder = await git.run(["rev-parse", "--absolute-git-dir"]);
  const [, what] = Object.entries(UNFINISHED).find(([sign]) => existsSync(join(folder, sign))) ?? [];
  if (what) throw new ProtocolError(ErrorCode.conflict, `A ${what} is under way in ${git.folder}. Finish or abort it.`);
}

/** The environment for a commit: the person's identity stands if git knows one. */
export async function identity(git: Git): Promise<Record<string, string>> {
  return (await git.attempt(["var", "GIT_COMMITTER_IDENT"])).code === 0 ? {} : HOST_IDENTITY;
}

/** Commits just these changes to `head`, whatever is staged. If a hook refuses, the index is as it was. */
export async function commitChanges(
  git: Git,
  head: string | undefined,
  changes: Change[],
  message: string,
): Promise<string> {
  await refuseUnfinished(git);
  const base = head ?? (await emptyTree(git));
  await withPrivateIndex(git, async (env) => {
    await git.run(["read-tree", "--reset", base], { env });
    await stage(git, changes, env);
    const args = ["commit", "--quiet", "--no-status", "--cleanup=whitespace", "--file=-"];
    await git.run(args, { env: { ...env, ...(await identity(git)) }, input: message });
  });
  // A hook may have committed more, or other content.
  const commit = await git.run(["rev-parse", "HEAD"]);
  await stage(git, await compareTrees(git, base, commit));
  await refreshIndex(git);
  return commit;
}
