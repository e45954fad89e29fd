// A message from a client, on its way to an inbox.
import type { PendingKind } from "../../protocol/actions.ts";
import { invalid } from "../../protocol/errors.ts";
import { Meta } from "../../protocol/extensions.ts";
import { MAX_ATTACHMENT_BYTES, MAX_MESSAGE_BYTES } from "../../protocol/limits.ts";
import { parseTaskTerms } from "../../protocol/schemas/index.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import type { Attachment, Message } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import { compactAttachment } from "../contents.ts";
import { createTask } from "../delegation/tasks.ts";
import type { Host } from "../host.ts";
import { type ClientEntry, deliver } from "../inbox.ts";
import { resolveChoice } from "../models.ts";
import { checkAttachment } from "../runtime/attachments.ts";
import type { Client } from "./dispatch.ts";

export async function withResolvedModel(host: Host, chat: Chat, message: Message): Promise<Message> {
  return message.model ? { ...message, model: await resolveChoice(host, chat, message.model) } : message;
}

export function acceptMessage(host: Host, chat: Chat, message: Message): Message {
  if (message.origin.kind !== "user") {
    throw invalid(`A client's message has the origin "user", not "${message.origin.kind}".`);
  }
  return acceptContent(host, chat, message);
}

/** Checks a message, and moves its large attachments into the store. */
export function acceptContent(host: Host, chat: Chat, message: Message): Message {
  if (!message.text.trim() && !message.attachments?.length) throw invalid("The message is empty.");
  if (Buffer.byteLength(message.text) > MAX_MESSAGE_BYTES) {
    throw invalid(`A message's text is at most ${MAX_MESSAGE_BYTES / MEGABYTE} MB. Put it in a file, and name that.`);
  }
  const accepted = { ...message, attachments: message.attachments?.map((each) => acceptAttachment(host, chat, each)) };
  if (Buffer.byteLength(JSON.stringify({ ...accepted, text: "" })) > MAX_MESSAGE_BYTES) {
    throw invalid(`A message's inline attachments and _meta are at most ${MAX_MESSAGE_BYTES / MEGABYTE} MB in all.`);
  }
  return accepted;
}

function acceptAttachment(host: Host, chat: Chat, attachment: Attachment): Attachment {
  if (attachment.type === "embeddedResource" && Buffer.byteLength(attachment.data, "base64") > MAX_ATTACHMENT_BYTES) {
    throw invalid(`An attachment is at most ${MAX_ATTACHMENT_BYTES / MEGABYTE} MB. Attach it as a file instead.`);
  }
  checkAttachment(host, attachment);
  return compactAttachment(host, chat.sessionId, attachment);
}

/** Each message of a person starts a task of its own. */
export function deliverFromPerson(
  host: Host,
  chat: Chat,
  client: Client,
  { id, kind = "queued", message }: { id?: string; kind?: PendingKind; message: Message },
  entry?: ClientEntry,
): void {
  const accepted = acceptMessage(host, chat, message);
  const cause = createTask(host, chat, parseTaskTerms(message._meta?.[Meta.terms] ?? {}));
  deliver(
    host,
    { id, chatId: chat.id, kind, message: accepted, sender: { kind: "person", client: client.name }, cause },
    entry,
  );
}
