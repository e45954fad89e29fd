// How tools show a session or chat: to a person who is asked to confirm, and to an agent.
import { isTrusted, projectOf } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { hasChanges } from "../host/ledger/summaries.ts";
import { linkAuthority } from "../host/link-authority.ts";
import { levelOf } from "../host/session-config.ts";
import { linkTo, resolveTarget, sessionOf, titleOf } from "../host/targets.ts";
import { clip } from "../host/text.ts";
import { preparationFor } from "../host/worktrees/sites.ts";
import { Meta, type ParentInfo, type PermissionLevel } from "../protocol/extensions.ts";
import { openLink } from "../protocol/identity.ts";
import { machineOf } from "../protocol/machines.ts";
import { activityOf, hasFlag, type SessionSummary, Status } from "../protocol/state.ts";
import type { Chat, Session, WorktreePlan } from "../store/records.ts";
import { largestThatFits } from "./result-size.ts";

const CHATS_SHOWN = 12;
const TITLE_CHARACTERS = 120;

export const STATUS_NAMES = ["idle", "inProgress", "inputNeeded", "error", "archived"] as const;
type StatusName = (typeof STATUS_NAMES)[number];

export function describeWork(work: {
  agent: string;
  model: string | undefined;
  cwd: string;
  level: PermissionLevel;
  machine?: string;
}): string {
  const where = work.machine ? `Machine: ${work.machine}\n` : "";
  return `${where}Agent: ${work.agent}\nModel: ${work.model ?? "the agent's default"}\nFolder: ${work.cwd}\nPermission level: ${work.level}`;
}

export function describeWorktree(host: Host, cwd: string, { start }: WorktreePlan): string {
  const project = projectOf(cwd);
  const { setUp } = preparationFor(host, project);
  const line = `Worktree: a new one, ${start.kind === "base" ? "from the last commit" : "with the uncommitted work"}`;
  return setUp && isTrusted(host, project) ? `${line}\nSet-up command: ${setUp}` : line;
}

export function describeChat(host: Host, chat: Chat): string {
  const session = sessionOf(host, chat);
  const work = describeWork({ ...session, model: chat.model?.id, level: levelOf(session) });
  return `Chat: ${JSON.stringify(titleOf(host, chat))} ${linkTo(host, chat)}\n${work}`;
}

function statusNames(state: { status: number }): StatusName[] {
  const activity =
    (["inProgress", "inputNeeded", "error"] as const).find((name) => Status[name] === activityOf(state)) ?? "idle";
  return hasFlag(state, Status.isArchived) ? [activity, "archived"] : [activity];
}

/** AHP calls a session idle when its default chat is. An agent needs to know whether any of its chats is at work. */
export function sessionStatusNames(summary: SessionSummary): StatusName[] {
  const isAtWork = summary.chats?.some((chat) => activityOf(chat) === Status.inProgress);
  return statusNames(summary).map((name) => (name === "idle" && isAtWork ? "inProgress" : name));
}

export function sessionRow(host: Host, session: Session) {
  const summary = host.ledger.summarize(session);
  const chats = session.state.chats.filter(({ interactivity }) => interactivity !== "read-only");
  const row = {
    session: session.uri,
    openLink: openLink(session.id, undefined, linkAuthority(host)),
    title: clip(summary.title, TITLE_CHARACTERS) || undefined,
    provider: session.agent,
    machine: session.machine,
    status: machineOf(summary)?.isReachable === false ? "unreachable" : sessionStatusNames(summary).join(","),
    activity: summary.activity && clip(summary.activity, TITLE_CHARACTERS),
    workingDirectory: summary.workingDirectories?.[0],
    project: summary.project?.displayName,
    permissionLevel: levelOf(session),
    unread: !hasFlag(summary, Status.isRead),
    createdAt: summary.createdAt,
    modifiedAt: summary.modifiedAt,
    createdBy: (summary._meta?.[Meta.parent] as ParentInfo | undefined)?.chat,
    hasChanges: hasChanges(session) || undefined,
    changes: summary.changes?.files ? summary.changes : undefined,
    pullRequest: session.pullRequest,
  };
  if (chats.length < 2) return row;
  return largestThatFits(1, Math.min(chats.length, CHATS_SHOWN), (count) => ({
    ...row,
    chats: chats.slice(-count).map(({ resource }) => chatRow(host, resolveTarget(host, resource))),
    olderChats: chats.length - count || undefined,
  }));
}

export function chatRow(host: Host, chat: Chat) {
  const title = clip(titleOf(host, chat), TITLE_CHARACTERS) || undefined;
  return { chat: chat.uri, openLink: linkTo(host, chat), title, status: statusNames(chat.state).join(",") };
}
