// From any spelling of a session or chat to the one chat that it means.
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { type ChatId, openLink, parseTarget, type SessionId, type Target } from "../protocol/identity.ts";
import type { Chat, Session } from "../store/records.ts";
import type { Host } from "./host.ts";
import { linkAuthority } from "./link-authority.ts";
import { clip } from "./text.ts";

export const SHORTEST_PREFIX = 4;

/** A session means its default chat. */
export function resolveTarget(host: Host, spelling: string): Chat {
  const target = parseTarget(spelling);
  if (!target) throw invalid(`"${clip(spelling, 200)}" is not a session or chat. Use its URI, its link or its id.`);
  const chat = findTarget(host, target) ?? (target.kind === "id" ? findByPrefix(host, target.id) : undefined);
  if (chat) return chat;
  throw new ProtocolError(ErrorCode.sessionNotFound, `There is no session or chat "${clip(spelling, 200)}".`);
}

/** A channel has only the URI that it was created with. */
export function findChannel(host: Host, uri: string): { session: Session } | { chat: Chat } | undefined {
  const target = parseTarget(uri);
  const session = target?.kind === "session" ? host.ledger.findSession(target.session) : undefined;
  if (session?.uri === uri) return { session };
  const chat = target?.kind === "chat" ? host.ledger.findChat(target.chat) : undefined;
  return chat?.uri === uri ? { chat } : undefined;
}

export function sessionAt(host: Host, uri: string): Session {
  const channel = findChannel(host, uri);
  if (channel && "session" in channel) return channel.session;
  throw new ProtocolError(ErrorCode.sessionNotFound, `There is no session ${uri}.`);
}

export function chatAt(host: Host, uri: string): Chat {
  const channel = findChannel(host, uri);
  if (channel && "chat" in channel) return channel.chat;
  throw new ProtocolError(ErrorCode.sessionNotFound, `There is no chat ${uri}.`);
}

/** Sessions and chats share one space of ids, so that a bare id means one thing. */
export function isIdTaken({ ledger }: Host, id: string): boolean {
  return Boolean(ledger.findSession(id as SessionId) ?? ledger.findChat(id as ChatId));
}

/** The session as this chat has it: if the chat has moved, its own workspace stands in for the session's. */
export function sessionOf(host: Host, { sessionId, workspace }: Chat): Session {
  const session = host.ledger.session(sessionId);
  return workspace ? { ...session, worktree: undefined, ...workspace } : session;
}

/** The chat that a person opened, from which this one descends. */
export const rootOf = (chat: Chat): ChatId => chat.ancestors[0] ?? chat.id;

export const isDefaultChat = (host: Host, chat: Chat): boolean => sessionOf(host, chat).defaultChat === chat.id;

export const linkTo = (host: Host, chat: Chat): string =>
  openLink(chat.sessionId, isDefaultChat(host, chat) ? undefined : chat.id, linkAuthority(host));

/** A default chat goes by its session's title. */
export const titleOf = (host: Host, chat: Chat): string => chat.state.title || sessionOf(host, chat).state.title;

export function refuseOutside(chat: Chat): void {
  if (!chat.outside) return;
  throw invalid(
    "That session stands for an agent that runs outside Hostler. It takes no work, only replies from the chats that it gave work.",
  );
}

/** `instead` says what can be done. */
export function refuseRemote({ machine }: Chat, instead: string): void {
  if (machine) throw invalid(`That session is on the machine ${machine}. ${instead}`);
}

export function refuseReadOnly(chat: Chat): void {
  refuseOutside(chat);
  if (chat.state.interactivity === "read-only") {
    throw invalid("That chat shows a subagent's work and takes no messages. Write to the chat that started it.");
  }
}

/** By a whole id only. */
export function findTarget(host: Host, target: Target): Chat | undefined {
  const { ledger } = host;
  switch (target.kind) {
    case "session": {
      const session = ledger.findSession(target.session);
      return session && ledger.findChat(session.defaultChat);
    }
    case "chat": {
      const chat = ledger.findChat(target.chat);
      return !target.session || chat?.sessionId === target.session ? chat : undefined;
    }
    case "id":
      return (
        findTarget(host, { kind: "session", session: target.id as SessionId }) ?? ledger.findChat(target.id as ChatId)
      );
  }
}

function findByPrefix(host: Host, prefix: string): Chat | undefined {
  const [first, second] = prefix.length < SHORTEST_PREFIX ? [] : host.store.chats.withIdPrefix(prefix, 2);
  if (second) throw invalid(`Several sessions or chats have an id that starts with "${prefix}". Give more of it.`);
  return first && host.ledger.findChat(first);
}
