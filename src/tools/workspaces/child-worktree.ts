// Whether a session that an agent creates gets a worktree, and what that starts with.
import { projectOf } from "../../host/folders.ts";
import type { Host } from "../../host/host.ts";
import { newName, pathFor } from "../../host/worktrees/sites.ts";
import { captureStart, checkoutAround, findCheckout, isIgnored } from "../../host/worktrees/start.ts";
import { invalid } from "../../protocol/errors.ts";
import type { PermissionLevel } from "../../protocol/extensions.ts";
import type { WorktreePlan } from "../../store/records.ts";
import { GitError } from "../../workspace/git/process.ts";

export const BRINGING_BACK = "Its edits stay there: get_changes shows them, and merge_session brings them back.";

interface Child {
  cwd: string;
  title: string;
  level: PermissionLevel;
  /** Absent if the agent did not say. */
  wanted: boolean | undefined;
}

/** The files are captured now, since the parent may go on editing while the child waits for its turn. */
export async function planWorktree(
  host: Host,
  { cwd, title, level, wanted }: Child,
): Promise<(WorktreePlan & { name: string }) | undefined> {
  if (!(wanted ?? level !== "read-only")) return undefined;
  const git = wanted ? checkoutAround(host, cwd) : findCheckout(host, cwd);
  try {
    if (!git || (!wanted && (await isIgnored(git, cwd)))) return undefined;
    return { name: newName(title), start: { kind: "captured", state: await captureStart(host, git) } };
  } catch (error) {
    throw explainGitFailure(error, cwd);
  }
}

export const explainGitFailure = (error: unknown, cwd: string): unknown =>
  error instanceof GitError
    ? invalid(`No worktree can be made of ${cwd}. To share the folder, pass worktree: false.\n${error.message}`)
    : error;

export function announceWorktree(host: Host, cwd: string, name: string): string {
  const path = pathFor(host, projectOf(cwd), name);
  return `It works in its own worktree, ${path}, with the files as they are now, uncommitted ones included unless ignored or huge. ${BRINGING_BACK}`;
}
