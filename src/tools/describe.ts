// How tools show a session or chat: to a person who is asked to confirm, and to an agent.
import { isTrusted, projectOf } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { has } from "../host/labels.ts";
import { activityOf, hasChanges, summarizeSession } from "../host/ledger/summaries.ts";
import { levelOf } from "../host/session-config.ts";
import { linkTo, resolveTarget, sessionOf, titleOf } from "../host/targets.ts";
import { clip } from "../host/text.ts";
import { preparationFor } from "../host/worktrees/sites.ts";
import { Meta, type ParentInfo, type PermissionLevel } from "../protocol/extensions.ts";
import { openLink } from "../protocol/identity.ts";
import { Status } from "../protocol/state.ts";
import type { Chat, Session, WorktreePlan } from "../store/records.ts";

const CHATS_SHOWN = 12;
const TITLE_CHARACTERS = 120;

export const STATUS_NAMES = ["idle", "inProgress", "inputNeeded", "error", "archived"] as const;

export function describeWork(work: {
  agent: string;
  model: string | undefined;
  cwd: string;
  level: PermissionLevel;
}): string {
  return `Agent: ${work.agent}\nModel: ${work.model ?? "the agent's default"}\nFolder: ${work.cwd}\nPermission level: ${work.level}`;
}

export function describeWorktree(host: Host, cwd: string, { start }: WorktreePlan): string {
  const project = projectOf(cwd);
  const { setUp } = preparationFor(host, project);
  const from =
    start.kind === "base" ? "its last commit" : "its files as they are, uncommitted and untracked ones included";
  const line = `Worktree: a new one of ${cwd}, starting from ${from}`;
  return setUp && isTrusted(host, project) ? `${line}\nSet-up command: ${setUp}` : line;
}

export function describeChat(host: Host, chat: Chat): string {
  const session = sessionOf(host, chat);
  const work = describeWork({ agent: session.agent, model: chat.model?.id, cwd: session.cwd, level: levelOf(session) });
  return `Chat: ${JSON.stringify(titleOf(host, chat))} ${linkTo(host, chat)}\n${work}`;
}

export function statusNames(state: { status: number }): (typeof STATUS_NAMES)[number][] {
  const activity =
    (["inProgress", "inputNeeded", "error"] as const).find((name) => Status[name] === activityOf(state)) ?? "idle";
  return has(state, Status.isArchived) ? [activity, "archived"] : [activity];
}

export function sessionRow(host: Host, session: Session) {
  const summary = summarizeSession(session);
  const chats = session.state.chats.filter(({ interactivity }) => interactivity !== "read-only");
  return {
    session: session.uri,
    openLink: openLink(session.id),
    title: clip(summary.title, TITLE_CHARACTERS) || undefined,
    provider: session.agent,
    status: statusNames(summary).join(","),
    activity: summary.activity && clip(summary.activity, TITLE_CHARACTERS),
    workingDirectory: summary.workingDirectories?.[0],
    project: summary.project?.displayName,
    permissionLevel: levelOf(session),
    unread: !has(summary, Status.isRead),
    createdAt: summary.createdAt,
    modifiedAt: summary.modifiedAt,
    createdBy: (summary._meta?.[Meta.parent] as ParentInfo | undefined)?.chat,
    hasChanges: hasChanges(session) || undefined,
    changes: summary.changes?.files ? summary.changes : undefined,
    pullRequest: session.pullRequest,
    chats:
      chats.length > 1
        ? chats.slice(-CHATS_SHOWN).map(({ resource }) => chatRow(host, resolveTarget(host, resource)))
        : undefined,
    olderChats: chats.length > CHATS_SHOWN ? chats.length - CHATS_SHOWN : undefined,
  };
}

export function chatRow(host: Host, chat: Chat) {
  const title = clip(titleOf(host, chat), TITLE_CHARACTERS) || undefined;
  return { chat: chat.uri, openLink: linkTo(host, chat), title, status: statusNames(chat.state).join(",") };
}
