import type { SessionSummary } from "hostler/client";
import { modelOf } from "./facts.ts";

/** A test for text that holds every word of the query, in any order and case. */
export function matcher(query: string): (text: string) => boolean {
  const words = query.toLowerCase().split(/\s+/);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/** All that a session is found by. */
export function wordsOf(session: SessionSummary): string {
  const { title, project, provider, chats = [] } = session;
  return [title, project?.displayName, provider, modelOf(session), ...chats.map((chat) => chat.title)].join(" ");
}

export const newestFirst = (a: SessionSummary, b: SessionSummary): number =>
  Date.parse(b.modifiedAt) - Date.parse(a.modifiedAt);
