// What lists show of a session or chat: whether it is listed, its title, its flags and its `_meta`.
import type { ToolEffect } from "../agents/events.ts";
import type { ActionOrigin } from "../protocol/actions.ts";
import { Meta } from "../protocol/extensions.ts";
import type { SessionId } from "../protocol/identity.ts";
import { hasFlag, Status } from "../protocol/state.ts";
import type { Chat } from "../store/records.ts";
import type { Host } from "./host.ts";
import { isDefaultChat, sessionOf } from "./targets.ts";
import { headline } from "./text.ts";

/** A time further ahead is more likely wrong than the clock, and must not spread to other sessions. */
const MAX_CLOCK_STEP_MS = 24 * 60 * 60 * 1000;

export function listSession(host: Host, id: SessionId): void {
  if (!host.ledger.session(id).listed) host.ledger.updateSession(id, { listed: true });
}

/** Every client sorts sessions by their times, and after the clock has gone back, others have later ones than now. */
export function moveToTop(host: Host, id: SessionId): void {
  const nowMs = host.clock.now();
  const latestMs = host.store.sessions.latestMsBetween(nowMs, nowMs + MAX_CLOCK_STEP_MS);
  if (latestMs !== undefined) host.ledger.updateSession(id, { usedAt: new Date(latestMs + 1).toISOString() });
}

/** Renaming a default chat renames its session. */
export function renameChat(host: Host, chat: Chat, title: string, sessionOrigin?: ActionOrigin): void {
  setChatTitle(host, chat, title);
  if (isDefaultChat(host, chat)) {
    host.ledger.applyToSession(chat.sessionId, { type: "session/titleChanged", title }, sessionOrigin);
  }
  listSession(host, chat.sessionId);
}

/** Names whatever has no name yet after its first message. */
export function titleFrom(host: Host, chat: Chat, text: string): void {
  const title = headline(text);
  if (!title) return;
  if (!isDefaultChat(host, chat) && !chat.state.title) setChatTitle(host, chat, title);
  if (!sessionOf(host, chat).state.title) {
    host.ledger.applyToSession(chat.sessionId, { type: "session/titleChanged", title });
  }
}

/** A session is read with its default chat, and unread with any of its chats. */
export function markRead(host: Host, { id }: Chat, isRead: boolean): void {
  const chat = host.ledger.chat(id);
  if (hasFlag(chat.state, Status.isRead) !== isRead) {
    host.ledger.applyToChat(id, { type: "chat/isReadChanged", isRead });
  }
  if (sessionFollows(host, chat, Status.isRead, isRead)) {
    host.ledger.applyToSession(chat.sessionId, { type: "session/isReadChanged", isRead });
  }
}

/** A session is archived with its default chat, and comes back with any of its chats. */
export function markArchived(host: Host, { id }: Chat, archived: boolean): void {
  const chat = host.ledger.chat(id);
  if (hasFlag(chat.state, Status.isArchived) !== archived) {
    host.ledger.applyToChat(id, { type: "chat/isArchivedChanged", isArchived: archived });
  }
  if (sessionFollows(host, chat, Status.isArchived, archived)) {
    host.ledger.applyToSession(chat.sessionId, { type: "session/isArchivedChanged", isArchived: archived });
  }
  for (const path of host.worktrees.usedBy(chat.sessionId)) host.worktrees.review(path);
}

export const isArchived = (host: Host, chat: Chat): boolean =>
  hasFlag(chat.state, Status.isArchived) || hasFlag(sessionOf(host, chat).state, Status.isArchived);

/** Keeps what a successful tool call shows of the session's work, for finding the session by it. */
export function noteWork({ ledger }: Host, id: SessionId, effect: ToolEffect, output: string): void {
  if (effect.kind === "write" && !ledger.session(id).hasEdits) ledger.updateSession(id, { hasEdits: true });
  const opensOne = effect.kind === "command" && /\bgh pr create\b/.test(effect.command);
  const pullRequest = opensOne ? /https:\/\/\S{1,300}\/pull\/\d+/.exec(output)?.[0] : undefined;
  if (pullRequest) ledger.updateSession(id, { pullRequest });
}

/** A session is listed with the model of its default chat. */
export function showModel(host: Host, chat: Chat, model: string | undefined): void {
  const isNews = model !== undefined && sessionOf(host, chat).state._meta?.[Meta.model] !== model;
  if (isNews && isDefaultChat(host, chat)) setSessionMeta(host, chat.sessionId, Meta.model, model);
}

export function setSessionMeta(host: Host, id: SessionId, key: string, value: unknown): void {
  const { [key]: old, ...others } = host.ledger.session(id).state._meta ?? {};
  if (old === undefined && value === undefined) return;
  const _meta = value === undefined ? others : { ...others, [key]: value };
  host.ledger.applyToSession(id, { type: "session/metaChanged", _meta });
}

/** AHP has no chat action for a title: clients learn of it through the session's list of chats. */
function setChatTitle(host: Host, { id }: Chat, title: string): void {
  host.ledger.updateChat(id, { state: { ...host.ledger.chat(id).state, title } });
}

function sessionFollows(host: Host, chat: Chat, flag: number, isSet: boolean): boolean {
  return (!isSet || isDefaultChat(host, chat)) && hasFlag(sessionOf(host, chat).state, flag) !== isSet;
}
