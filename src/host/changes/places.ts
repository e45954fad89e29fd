// Where a chat's changes are made, and which chat they are counted under.
import type { ChatId } from "../../protocol/identity.ts";
import type { Chat, Worktree } from "../../store/records.ts";
import type { Git } from "../../workspace/git/git.ts";
import { gitIn, scratchFolder } from "../folders.ts";
import type { Host } from "../host.ts";
import { sessionOf } from "../targets.ts";

export interface Place {
  /** At `root` while that exists. For a worktree that is not on disk, at its repository. */
  git: Git;
  root: string;
  isOnDisk: boolean;
  project: string;
  worktree?: Worktree;
}

/** Absent outside a repository. It starts no process. */
export function placeOf(host: Host, chat: Chat): Place | undefined {
  const workspace = sessionOf(host, chat);
  const { worktree, project } = workspace;
  const git = gitIn(host, workspace);
  // A repository around it, such as one for the home folder's dotfiles, is none of the chat's business.
  if (git && git.folder !== workspace.cwd && workspace.cwd === scratchFolder(host)) return undefined;
  if (git && (!worktree || git.folder === worktree.path)) {
    return { git, root: git.folder, isOnDisk: true, project, worktree };
  }
  const repository = worktree && gitIn(host, { cwd: project, project });
  return repository && { git: repository, root: worktree.path, isOnDisk: false, project, worktree };
}

/** The session's default chat, whose changes are the session's, unless this chat works somewhere else. */
export function leaderOf(host: Host, chat: Chat): Chat {
  const main = host.ledger.chat(sessionOf(host, chat).defaultChat);
  return sessionOf(host, main).cwd === sessionOf(host, chat).cwd ? main : chat;
}

/** A leader's worktree is its own, so all that has changed there counts, whoever changed it. */
export const ownWorktree = (host: Host, chat: Chat): Worktree | undefined =>
  leaderOf(host, chat).id === chat.id ? sessionOf(host, chat).worktree : undefined;

/** Whether a turn is running in the folder. */
export function isBusy(host: Host, root: string, except?: ChatId): boolean {
  return host.ledger.runningChats().some((chat) => chat.id !== except && placeOf(host, chat)?.root === root);
}
