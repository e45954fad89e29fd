// The checks that the offers make of what a request or an action refers to.
import { chatOfVersion } from "../../../host/changes/files.ts";
import { asChosen, configValues } from "../../../host/session-config.ts";
import { ErrorCode, ProtocolError } from "../../../protocol/errors.ts";
import { Meta, type PermissionLevel } from "../../../protocol/extensions.ts";
import { parseTaskTerms } from "../../../protocol/schemas/index.ts";
import type { Attachment, JsonObject, Message } from "../../../protocol/state.ts";
import type { Chat } from "../../../store/records.ts";
import type { Fleet } from "../../fleet.ts";
import type { Use } from "../../offers.ts";
import { behind } from "../channels.ts";

/** The others name a folder, or mean nothing. */
const CONFIG_KEYS = ["permissionLevel", "permissionMode", "isolation", "branch"];

export const notForOthers = ({ machine }: Fleet, what: string): ProtocolError =>
  new ProtocolError(ErrorCode.permissionDenied, `${what} is not open to other machines. Do it on ${machine} itself.`);

/** Returns the chat behind the channel. To act on a session is to act on all its chats. */
export function admitChannel({ host, offers, machine }: Fleet, channel: string, use: Use): Chat {
  const found = behind(host, channel);
  if (!found) throw new ProtocolError(ErrorCode.sessionNotFound, `There is no channel ${channel} on ${machine}.`);
  const isWhole = found.kind === "session" && use === "act";
  const ids = isWhole ? host.store.chats.inSession(found.chat.sessionId) : [found.chat.id];
  for (const id of ids) offers.admit(host.ledger.chat(id), use);
  return found.chat;
}

/** Only what a turn or a changeset refers to, and never a file by its path. */
export function admitContent(fleet: Fleet, uri: string): void {
  const { host, offers } = fleet;
  const session = host.store.contents.sessionOf(uri);
  const chat = session ? host.ledger.chat(host.ledger.session(session).defaultChat) : chatOfVersion(host, uri);
  if (!chat) throw new ProtocolError(ErrorCode.notFound, `${fleet.machine} shares no content at ${uri}.`);
  offers.admit(chat, "read");
}

export function admitMessage(fleet: Fleet, { attachments = [], _meta }: Message): void {
  const { grantLevel } = parseTaskTerms(_meta?.[Meta.terms] ?? {});
  if (grantLevel) fleet.offers.admitLevel(grantLevel);
  for (const attachment of attachments) admitAttachment(fleet, attachment);
}

function admitAttachment(fleet: Fleet, attachment: Attachment): void {
  if (attachment.type === "simple" || attachment.type === "embeddedResource") return;
  if (attachment.type === "resource") admitContent(fleet, attachment.uri);
  else admitChannel(fleet, attachment.resource, "read");
}

/** What another machine may choose of a session's config, and the level that this comes to. */
export function choiceOf(
  clientName: string | undefined,
  wanted: JsonObject | undefined,
  present: PermissionLevel,
): { config: JsonObject; level: PermissionLevel } {
  const chosen = Object.entries(asChosen(clientName, wanted)).filter(([key]) => CONFIG_KEYS.includes(key));
  const config = Object.fromEntries(chosen);
  return { config, level: configValues({ cwd: "" }, { permissionLevel: present, ...config }).permissionLevel };
}
