import { Meta } from "../../protocol/extensions.ts";
import {
  ACTIVITY_MASK,
  activityOf,
  type ChatSummary,
  hasFlag,
  type SessionSummary,
  Status,
} from "../../protocol/state.ts";
import type { Chat, Session } from "../../store/records.ts";

export const ANNOTATIONS_SUFFIX = "/annotations";

export function summarizeChat({ state, changes }: Chat): ChatSummary {
  const { resource, title, status, modifiedAt, activity, interactivity, origin, workingDirectories, _meta } = state;
  return { resource, title, status, modifiedAt, activity, changes, interactivity, origin, workingDirectories, _meta };
}

export function summarizeSession(session: Session): SessionSummary {
  const { provider, title, status, project, workingDirectories, defaultChat, chats, origin, _meta } = session.state;
  const main = chats.find(({ resource }) => resource === defaultChat);
  const leading =
    chats.find((chat) => activityOf(chat) === Status.inputNeeded) ??
    // A subagent's failure is its parent's business, and nobody could clear it.
    chats.find((chat) => activityOf(chat) === Status.error && chat.interactivity !== "read-only") ??
    main;
  return {
    resource: session.uri,
    provider,
    title,
    // No action returns a session's own status to idle, so only its flags are used.
    status: (status & ~ACTIVITY_MASK) | (leading ? activityOf(leading) : Status.idle),
    activity: leading?.activity,
    createdAt: session.createdAt,
    modifiedAt: lastModified(session),
    changes: main?.changes,
    project,
    origin,
    annotations: summarizeAnnotations(session),
    workingDirectories,
    defaultChat,
    chats: chats.map((chat) => ({
      resource: chat.resource,
      title: chat.title,
      status: chat.status,
      origin: chat.origin,
      interactivity: chat.interactivity,
      changes: chat.changes,
    })),
    _meta,
  };
}

/** Nobody can say whether it is still at work. VS Code shows the project's name and the status, but no `_meta`. */
export function asUnreachable(summary: SessionSummary, name: string): SessionSummary {
  const stalled = <Shown extends { status: number }>(shown: Shown): Shown =>
    hasFlag(shown, Status.inProgress) ? { ...shown, status: (shown.status & ~ACTIVITY_MASK) | Status.error } : shown;
  const { project, chats, _meta } = summary;
  return {
    ...stalled(summary),
    activity: `${name} is unreachable`,
    project: project && { ...project, displayName: project.displayName.replace(/\)$/, ", unreachable)") },
    chats: chats?.map(stalled),
    _meta: { ..._meta, [Meta.machine]: { name, isReachable: false } },
  };
}

/** Outside a repository, all that is known is whether its agent has used an editing tool. */
export function hasChanges({ state, hasEdits = false }: Session): boolean {
  const counted = state.chats.flatMap(({ changes }) => changes ?? []);
  return counted.length > 0 ? counted.some(({ files }) => files > 0) : hasEdits;
}

/** Given even when there are none, since this is how VS Code learns of the channel. */
export function summarizeAnnotations({ uri, state }: Session) {
  return state.annotations ?? { resource: uri + ANNOTATIONS_SUFFIX, annotationCount: 0, entryCount: 0 };
}

export function lastModified({ createdAt, usedAt = createdAt, state }: Session): string {
  const times = [usedAt, ...state.chats.map((chat) => chat.modifiedAt)];
  return times.reduce((latest, time) => (Date.parse(time) > Date.parse(latest) ? time : latest), createdAt);
}
