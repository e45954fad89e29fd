// What a new worktree is made from.
import { realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { invalid } from "../../protocol/errors.ts";
import type { CheckoutState } from "../../store/records.ts";
import type { Git } from "../../workspace/git/git.ts";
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

/** The checkout as it is now, less the host's own folders if they lie in it: one of them holds the token. */
export function captureStart(host: Host, git: Git): Promise<CheckoutState> {
  const prefixes = [realpathSync.native(host.options.dataFolder), worktreesFolder(host)].map((folder) =>
    Buffer.from(`${relative(git.folder, folder).replaceAll(sep, "/")}/`).toString("latin1"),
  );
  return captureState(git, (paths) => paths.filter((path) => !prefixes.some((prefix) => path.startsWith(prefix))));
}
