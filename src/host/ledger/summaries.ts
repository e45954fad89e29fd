import { ACTIVITY_MASK, type ChatSummary, type SessionSummary, Status } from "../../protocol/state.ts";
import type { Chat, Session } from "../../store/records.ts";

export const activityOf = ({ status }: { status: number }): number => status & ACTIVITY_MASK;

export function summarizeChat({ state }: Chat): ChatSummary {
  const { resource, title, status, modifiedAt, activity, interactivity, origin, _meta } = state;
  return { resource, title, status, modifiedAt, activity, interactivity, origin, _meta };
}

export function summarizeSession(session: Session): SessionSummary {
  const { provider, title, status, project, workingDirectories, defaultChat, chats, _meta } = session.state;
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
    project,
    workingDirectories,
    defaultChat,
    chats: chats.map((chat) => ({
      resource: chat.resource,
      title: chat.title,
      status: chat.status,
      origin: chat.origin,
      interactivity: chat.interactivity,
    })),
    _meta,
  };
}

export function lastModified({ createdAt, state }: Session): string {
  const times = state.chats.map((chat) => chat.modifiedAt);
  return times.reduce((latest, time) => (Date.parse(time) > Date.parse(latest) ? time : latest), createdAt);
}
