// What people and agents are told of a worktree that its chats are done with.
import { Meta } from "../../protocol/extensions.ts";
import type { Site } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { setSessionMeta } from "../labels.ts";
import { linkTo } from "../targets.ts";
import { keptFolderOf, refOf, type User, usersOf } from "./sites.ts";

export function describeRemoval(site: Site, { hasWork, kept }: { hasWork: boolean; kept?: string }): string {
  const { worktree, project, start, state } = site;
  const ref = refOf(site, "saved");
  return [
    hasWork
      ? `The worktree ${worktree.path} was removed, and its work saved as ${ref} in ${project}.`
      : `The worktree ${worktree.path} ${kept ? "" : "had no changes, and "}was removed.`,
    state.head !== start.head && state.branch && `Its commits are on the branch ${state.branch}.`,
    hasWork && state.commit !== state.head && `\`git stash apply ${ref}\` gives the uncommitted files.`,
    kept && `What no ref holds, such as ignored, huge or unfiltered files and nested repositories, is kept in ${kept}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** For a chat that moves out: it is no longer there to be told when the worktree goes. */
export function describeLeaving(site: Site): string {
  const where = `as ${refOf(site, "saved")} in ${site.project}, and what no ref holds in ${keptFolderOf(site)}`;
  return `The worktree ${site.worktree.path} is removed once no chat works there. Any work in it is saved ${where}.`;
}

/** Absent while one of its own chats is in use. */
export function describeStay(host: Host, path: string, users: User[]): string | undefined {
  const active = users.filter(({ isArchived }) => !isArchived);
  if (active.some(({ isOwner }) => isOwner)) return undefined;
  if (!active[0]) return `The worktree ${path} will be saved and removed when the turn that is running there ends.`;
  return `The worktree ${path} stays as it is, since ${linkTo(host, active[0].chat)} still works there.`;
}

/** On the session that the worktree was made for. */
export function showSavedWork(host: Host, path: string, report: string | undefined): void {
  const owner = usersOf(host, path).find(({ isOwner }) => isOwner);
  if (owner) setSessionMeta(host, owner.chat.sessionId, Meta.savedWork, report);
}
