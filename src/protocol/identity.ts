// Ids, and the many ways in which people, agents and clients spell them.

declare const brand: unique symbol;
type Id<Kind extends string> = string & { readonly [brand]: Kind };

export type AgentId = Id<"agent">;
export type SessionId = Id<"session">;
export type ChatId = Id<"chat">;
export type TaskId = Id<"task">;

export const ROOT_CHANNEL = "ahp-root://";
/** Starts the URI of content that the host stores, and sends by reference. */
export const CONTENT_PREFIX = "hostler-content:/";
/** The type of stored text that holds half of a surrogate pair, which UTF-8 cannot. */
export const UTF16_TEXT = "text/plain; charset=utf-16le";

export const sessionUri = (id: string): string => `ahp-session:/${id}`;
export const chatUri = (id: string): string => `ahp-chat:/${id}`;

export const SHORT_ID_LENGTH = 8;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** What a person types to name a session, chat or task. Only a UUID's start is sure enough to be unique. */
export function shortId(uriOrId: string): string {
  const id = uriOrId.slice(uriOrId.lastIndexOf("/") + 1);
  return UUID.test(id) ? id.slice(0, SHORT_ID_LENGTH) : uriOrId;
}

/** The link that opens a session, or one of its peer chats, in VS Code. */
export function openLink(session: SessionId, peerChat?: ChatId, connectionAuthority?: string): string {
  const query = Object.entries({ connectionAuthority, chat: peerChat })
    .flatMap(([key, value]) => (value ? `${key}=${encodeURIComponent(value)}` : []))
    .join("&");
  return `agent-host-session://ahp-session/${encodeURIComponent(session)}${query && `?${query}`}`;
}

/** What a spelling names. Only the store can tell whether it exists. */
export type Target =
  | { kind: "session"; session: SessionId }
  | { kind: "chat"; chat: ChatId; session?: SessionId }
  /** A bare id, which may be either. */
  | { kind: "id"; id: string };

const LINK = /^agent-host-session:\/\/[^/?#]+\/([^/?#]+)\/?(?:\?([^#]*))?(?:#.*)?$/i;
const LEGACY_CHAT = /^ahp-chat:\/\/([^/]+)\/([\w-]+)=*\/?$/i;
const SCHEME_AND_ID = /^([a-z][a-z0-9+._-]*):\/{1,3}([^/?#]+)\/?$/i;
/** The store would cut an id at NUL, and take one half of a surrogate pair for another. */
export const PRINTABLE = /^[^\p{Cc}\p{Surrogate}]*$/u;
const BARE_ID = /^[^\s:/?#]+$/;

/** Reads any spelling of a session or chat. Two spellings of one thing give equal ids. */
export function parseTarget(spelling: string): Target | undefined {
  try {
    return parseSpelling(spelling.trim());
  } catch {
    return undefined; // broken percent or base64 encoding names nothing
  }
}

function parseSpelling(text: string): Target | undefined {
  const [, linked, query] = LINK.exec(text) ?? [];
  if (linked) {
    const chat = /(?:^|&)chat=([^&]*)/.exec(query ?? "")?.[1];
    return withinSession(idOf(linked) as SessionId, chat);
  }
  const [, chatName, encodedSession] = LEGACY_CHAT.exec(text) ?? [];
  if (chatName && encodedSession) {
    const inner = SCHEME_AND_ID.exec(atob(encodedSession.replaceAll("-", "+").replaceAll("_", "/")))?.[2];
    return inner ? withinSession(idOf(inner) as SessionId, chatName) : undefined;
  }
  const [, scheme, id] = SCHEME_AND_ID.exec(text) ?? [];
  if (scheme && id) {
    return scheme.toLowerCase() === "ahp-chat"
      ? { kind: "chat", chat: idOf(id) as ChatId }
      : { kind: "session", session: idOf(id) as SessionId };
  }
  return BARE_ID.test(text) ? { kind: "id", id: idOf(text) } : undefined;
}

function withinSession(session: SessionId, chat: string | undefined): Target | undefined {
  if (chat === undefined || chat.toLowerCase() === "default") return { kind: "session", session };
  return chat ? { kind: "chat", chat: idOf(chat) as ChatId, session } : undefined;
}

function idOf(segment: string): string {
  const id = decodeURIComponent(segment).toLowerCase();
  if (!PRINTABLE.test(id)) throw new URIError("An id is printable.");
  return id;
}
