// What a new worktree is made from.
import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { invalid } from "../../protocol/errors.ts";
import type { CheckoutState } from "../../store/records.ts";
import { nameList } from "../../workspace/changes/rewrite.ts";
import { readable } from "../../workspace/changes/trees.ts";
import type { Git } from "../../workspace/git/git.ts";
import { listUntracked, outside, splitBySize } from "../../workspace/git/untracked.ts";
import { withheldFiles } from "../../workspace/worktrees/save.ts";
import { captureState } from "../../workspace/worktrees/state.ts";
import { gitIn, projectOf, scratchFolder } from "../folders.ts";
import type { Host } from "../host.ts";
import { worktreesFolder } from "./sites.ts";

/** The scratch folder is no part of a repository around it, such as one for the home folder's dotfiles. */
export const findCheckout = (host: Host, cwd: string): Git | undefined =>
  cwd === scratchFolder(host) ? undefined : gitIn(host, { cwd, project: projectOf(cwd) });

export function checkoutAround(host: Host, cwd: string): Git {
  const git = findCheckout(host, cwd);
  if (!git) throw invalid(`${cwd} is not in a git repository, so it can have no worktree.`);
  return git;
}

/** A worktree would have none of an ignored folder's files. */
export async function isIgnored(git: Git, cwd: string): Promise<boolean> {
  if (cwd === git.folder) return false;
  // This command refuses literal paths, and reads nothing after "./" as a pattern.
  const path = `./${relative(git.folder, cwd)}/`;
  return (await git.attempt(["check-ignore", "-q", "--", path], { env: { GIT_LITERAL_PATHSPECS: "0" } })).code === 0;
}

export const captureStart = (host: Host, git: Git): Promise<CheckoutState> => captureState(git, ownFolders(host));

/** Names the files that `captureStart` leaves out for their size or their filter. */
export async function notesOnLeftOut(host: Host, git: Git): Promise<string[]> {
  const { files } = await listUntracked(git);
  const { large } = await splitBySize(git, outside(git, ownFolders(host), files));
  const names = nameList(large.map(({ path }) => readable(path)));
  const filtered = nameList(await withheldFiles(git, ownFolders(host)));
  return [
    names && `These untracked files in ${git.folder} are too large to copy into the worktree: ${names}.`,
    filtered &&
      `Uncommitted edits to these files are not copied, since their git filter needs \`hostler trust\`: ${filtered}.`,
  ].filter(Boolean);
}

/** They may lie in the checkout, and one of them holds the token. */
const ownFolders = (host: Host): string[] => [realpathSync.native(host.options.dataFolder), worktreesFolder(host)];
