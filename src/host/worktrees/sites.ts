// The stored record of each worktree: where its things are, and who works in it.
import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import type { PreparationSettings } from "../../config/settings.ts";
import { invalid } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Chat, Site } from "../../store/records.ts";
import { Git } from "../../workspace/git/git.ts";
import { gitEnvironment, isTrusted, landingPlace } from "../folders.ts";
import type { Host } from "../host.ts";
import { isArchived } from "../labels.ts";
import { sessionOf } from "../targets.ts";

const SLUG_CHARACTERS = 24;

/** A chat that works in a worktree. */
export interface User {
  chat: Chat;
  isArchived: boolean;
  /** The worktree was made for it. Others, such as a read-only child, were only given the folder. */
  isOwner: boolean;
}

/** Beside the data folder, not in it: agents work there, and nothing in the data folder is ever served. */
export const worktreesFolder = (host: Host): string =>
  landingPlace(`${realpathSync.native(host.options.dataFolder)}-worktrees`);

export const newName = (title: string): string => `${slugOf(title)}-${randomBytes(4).toString("hex")}`;

export const pathFor = (host: Host, project: string, name: string): string =>
  join(worktreesFolder(host), `${slugOf(basename(project))}-${name}`);

export const branchFor = (name: string): string => `hostler/${name}`;

export const refOf = ({ worktree }: Site, kind: "start" | "saved"): string =>
  worktree.branch.replace("hostler/", `refs/hostler/${kind}/`);

/** Holds what no ref can, while the worktree is away. */
export const keptFolderOf = ({ worktree }: Site): string => `${worktree.path}.kept`;

export function siteAt(host: Host, path: string): Site {
  const site = host.store.sites.get(path);
  if (!site) throw invalid(`The worktree ${path} has been removed.`);
  return site;
}

/** For a folder that git has lost track of, as when its project is renamed. */
export const notAWorktree = (path: string, project: string): Error =>
  invalid(
    `${path} is no longer a worktree of ${project}. ` +
      "Run `git worktree repair` on it, or move it elsewhere to have the worktree made again.",
  );

/** That of the worktree in which a chat works, which may be another session's. */
export function siteOf(host: Host, id: ChatId): Site | undefined {
  const chat = host.ledger.findChat(id);
  return chat && host.store.sites.around(sessionOf(host, chat).cwd);
}

export function updateSite(host: Host, path: string, changes: Partial<Site>): Site {
  const site = { ...siteAt(host, path), ...changes };
  host.store.sites.save(site);
  return site;
}

export function repositoryOf(host: Host, { project }: Site, env?: Record<string, string>): Git {
  const trusted = isTrusted(host, project);
  return new Git(project, { env: { ...gitEnvironment(host), ...env }, trusted, signal: host.worktrees.closing });
}

/**
 * A chat that only shows a subagent is left out: it ends with the chat that it belongs to. So is an outside caller that
 * has yet to call, since an editor starts its servers whether or not they get used.
 */
export function usersOf(host: Host, path: string): User[] {
  const chats = host.store.chats.workingIn(path).map((id) => host.ledger.chat(id));
  return chats
    .filter(({ state, outside, latest }) => (outside ? latest !== undefined : state.interactivity !== "read-only"))
    .map((chat) => ({
      chat,
      isArchived: isArchived(host, chat),
      isOwner: sessionOf(host, chat).worktree?.path === path,
    }));
}

export const needsIt = (user: User): boolean => !user.isArchived || user.chat.state.activeTurn !== undefined;

export function preparationFor(host: Host, project: string): PreparationSettings {
  const { projects = {}, ...general } = host.options.settings.worktrees ?? {};
  const own = Object.entries(projects).find(([path]) => landingPlace(path) === project)?.[1];
  return { ...general, ...own };
}

/** Safe in a path and in a ref, whatever the text. */
function slugOf(text: string): string {
  const words = text
    .slice(0, 200)
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["work"];
  return words.join("-").slice(0, SLUG_CHARACTERS).replace(/-$/, "");
}
