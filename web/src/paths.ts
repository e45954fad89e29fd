// The addresses of the pages that take parameters. Each can be bookmarked.
import { chatUri, sessionUri } from "hostler/client";

export type SessionTab = "chat" | "map" | "changes" | "terminal";

/** Clients choose the spelling of a URI, so only the usual one is shortened to its id. */
const shorten = (uri: string, prefix: string): string => (uri.startsWith(prefix) ? uri.slice(prefix.length) : uri);
const lengthen = (text: string, uriOf: (id: string) => string): string => (text.includes(":") ? text : uriOf(text));

const sessionParam = (uri: string): string => encodeURIComponent(shorten(uri, sessionUri("")));

export const sessionOfParam = (param: string): string => lengthen(param, sessionUri);
export const chatOfParam = (param: string): string => lengthen(param, chatUri);

export const paths = {
  session(
    session: string,
    { tab = "chat", chat, turn }: { tab?: SessionTab; chat?: string; turn?: string } = {},
  ): string {
    const query = new URLSearchParams({ ...(chat && { chat: shorten(chat, chatUri("")) }), ...(turn && { turn }) });
    return `/s/${sessionParam(session)}${tab === "chat" ? "" : `/${tab}`}${query.size > 0 ? `?${query}` : ""}`;
  },
  /** Any spelling of a session or chat. */
  target: (target: string): string => `/open?${new URLSearchParams({ target })}`,
  compare: (sessions: string[]): string => `/compare?${sessions.map((uri) => `s=${sessionParam(uri)}`).join("&")}`,
  search: (query: string): string => `/search?${new URLSearchParams({ q: query })}`,
  /** With no `id`, the list, or the form for a new one. */
  schedule({ id, edit }: { id?: string; edit?: boolean } = {}): string {
    const query = new URLSearchParams({ ...(id && { id }), ...(edit && { edit: "" }) });
    return `/schedules${query.size > 0 ? `?${query}` : ""}`;
  },
  newSession: (folder: string): string => `/new?folder=${encodeURIComponent(folder)}`,
};
