// Which chat a channel or a piece of content belongs to, and so which machine.
import { chatOfVersion } from "../../host/changes/files.ts";
import type { Host } from "../../host/host.ts";
import { ANNOTATIONS_SUFFIX } from "../../host/ledger/summaries.ts";
import { findChannel } from "../../host/targets.ts";
import { parseChangesetUri } from "../../protocol/changesets.ts";
import { CONTENT_PREFIX } from "../../protocol/identity.ts";
import { DamagedRecord } from "../../store/faults.ts";
import type { Chat } from "../../store/records.ts";

export type RelayedKind = "session" | "chat" | "changeset" | "annotations";

/** A session's channels go by its default chat. */
export interface Behind {
  kind: RelayedKind;
  chat: Chat;
}

export function behind(host: Host, uri: string): Behind | undefined {
  const changeset = parseChangesetUri(uri);
  const isComments = !changeset && uri.endsWith(ANNOTATIONS_SUFFIX);
  const owner = findChannel(host, changeset?.owner ?? (isComments ? uri.slice(0, -ANNOTATIONS_SUFFIX.length) : uri));
  if (!owner) return undefined;
  if ("chat" in owner) return isComments ? undefined : { kind: changeset ? "changeset" : "chat", chat: owner.chat };
  const kind = changeset ? "changeset" : isComments ? "annotations" : "session";
  return { kind, chat: host.ledger.chat(owner.session.defaultChat) };
}

/** Absent for a channel of this host's, and for one that is damaged here, which only this host can delete. */
export function remoteBehind(host: Host, uri: string): (Behind & { machine: string }) | undefined {
  try {
    const found = behind(host, uri);
    const machine = found?.chat.machine;
    return found && machine !== undefined ? { ...found, machine } : undefined;
  } catch (error) {
    if (error instanceof DamagedRecord) return undefined;
    throw error;
  }
}

/** Inside a string the quotes would be escaped, so this matches only a real field. */
const CONTENT_FIELD = `"uri":"${CONTENT_PREFIX}`;

const replaceIn = <Value>(value: Value, from: string, to: string): Value => {
  const json = JSON.stringify(value ?? null);
  return json.includes(from) ? JSON.parse(json.replaceAll(from, to)) : value;
};

/** Puts the machine into each reference to its stored content, so that none can pass for another's. */
export const withContentOf = <Value>(machine: string, value: Value): Value =>
  replaceIn(value, CONTENT_FIELD, `${CONTENT_FIELD}@${machine}/`);

/** Undoes `withContentOf`. */
export const asKnownTo = <Value>(machine: string, value: Value): Value =>
  replaceIn(value, `${CONTENT_FIELD}@${machine}/`, CONTENT_FIELD);

export function machineWithContent(host: Host, uri: string): string | undefined {
  if (uri.startsWith(`${CONTENT_PREFIX}@`)) return uri.slice(CONTENT_PREFIX.length + 1).split("/", 1)[0];
  return chatOfVersion(host, uri)?.machine;
}
