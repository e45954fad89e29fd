// The changesets that a session or chat advertises.
import type { ChangesetRef } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { isDefaultChat, sessionOf } from "../targets.ts";
import { placeOf } from "./places.ts";

const KINDS = [
  ["branch", "branch", "Branch Changes", "All that differs from the base branch, committed or not."],
  ["uncommitted", "uncommitted", "Uncommitted Changes", "All that differs from the last commit."],
  ["session", "session", "Session Changes", "What the agent has changed since it began."],
  ["turn", "turn/{turnId}", "This Turn", "What one turn changed."],
  ["compare-turns", "compare/{originalTurnId}/{modifiedTurnId}", "Between Turns", "From one turn's end to another's."],
] as const;

/** `owner` is the chat's channel or, for a default chat, its session's. */
export function catalogOf(host: Host, chat: Chat, owner: string): ChangesetRef[] | undefined {
  if (!placeOf(host, chat)) return undefined;
  return KINDS.map(([changeKind, path, label, description]) => ({
    label,
    description,
    uriTemplate: `${owner}/changeset/${path}`,
    changeKind,
    capabilities: { review: {} },
  }));
}

/** For clients whose snapshot is from before the chat's folder became a repository, or before the chat moved. */
export function advertise(host: Host, chat: Chat): void {
  const publish = (channel: string, type: string) =>
    host.ledger.publish({ channel, action: { type, changesets: catalogOf(host, chat, channel) } });
  publish(chat.uri, "chat/changesetsChanged");
  if (isDefaultChat(host, chat)) publish(sessionOf(host, chat).uri, "session/changesetsChanged");
}
