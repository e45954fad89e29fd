import { useRoute, useSearchParams } from "wouter";
import { chatOfParam, sessionOfParam } from "../paths.ts";

export const SESSION_ROUTE = "/s/:id/:tab?";

/** What the address names, if it is a session's. `peer` is a chat other than the default one. */
export function usePlace(): { session: string; tab?: string; peer?: string } | undefined {
  const [isSession, params] = useRoute(SESSION_ROUTE);
  const chat = useSearchParams()[0].get("chat");
  if (!isSession) return undefined;
  return {
    session: sessionOfParam(unescapeId(params.id)),
    tab: params.tab,
    peer: chat ? chatOfParam(chat) : undefined,
  };
}

/** The router has decoded all but the characters that are reserved in a path. */
const unescapeId = (id: string): string => id.replace(/%[2-4][\dA-F]/gi, decodeURIComponent);
