// Attachments become images and plain text here, so that every runtime gets the same.
import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import type { Prompt } from "../../agents/agent.ts";
import { invalid } from "../../protocol/errors.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import type { Attachment, TextRange } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import { storedBytes } from "../contents.ts";
import { pathOf } from "../folders.ts";
import type { Host } from "../host.ts";
import { attachedComments } from "../review/attached-comments.ts";
import { chatAt } from "../targets.ts";
import { retell } from "../transcript.ts";

/** A larger file is named, and the agent reads what it needs. */
const INLINE_TEXT_BYTES = 100 * 1024;
const IMAGE_BYTES = 20 * MEGABYTE;
const IMAGE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

type Image = Prompt["images"][number];

export async function readAttachments(
  host: Host,
  attachments: Attachment[],
  { inline }: { inline: boolean },
): Promise<{ notes: string[]; images: Image[] }> {
  // Such as a completed slash command, which only marks a part of the text.
  const filled = attachments.filter((each) => each.type !== "simple" || each.modelRepresentation !== undefined);
  const all = await Promise.all(filled.map((attachment) => read(host, attachment, inline)));
  return {
    notes: all.filter((each) => typeof each === "string"),
    images: all.filter((each) => typeof each !== "string"),
  };
}

/** Refuses, while the sender can still be told, what no agent could be given. */
export function checkAttachment(host: Host, attachment: Attachment): void {
  if (attachment.type === "chat") attachedChat(host, attachment);
  if (attachment.type === "annotations" && !host.annotations.ownerOf(attachment.resource)) {
    throw invalid(`"${attachment.label}" names ${attachment.resource}, which is not a session's annotations channel.`);
  }
  if (attachment.type !== "embeddedResource" || isImage(attachment.contentType)) return;
  if (!isUtf8(Buffer.from(attachment.data, "base64"))) {
    throw invalid(
      `"${attachment.label}" is neither text nor a PNG, JPEG, GIF or WebP image. Attach it as a file instead.`,
    );
  }
}

async function read(host: Host, attachment: Attachment, inline: boolean): Promise<string | Image> {
  const { label } = attachment;
  const quote = (text: string) => (inline ? block(label, text) : `Attached: ${label}`);
  const embedded = (data: Buffer, mediaType = "") =>
    isImage(mediaType) ? { mediaType, base64: data.toString("base64") } : quote(data.toString());
  switch (attachment.type) {
    case "simple":
      return quote(attachment.modelRepresentation ?? "");
    case "embeddedResource":
      return embedded(Buffer.from(attachment.data, "base64"), attachment.contentType);
    case "resource": {
      const stored = storedBytes(host, attachment.uri);
      const path = pathOf(attachment.uri);
      if (stored) return embedded(stored, attachment.contentType);
      return path ? readLocal(path, attachment.selection?.range, inline) : `Attached: ${label} (${attachment.uri})`;
    }
    case "chat": {
      const { chat, through } = attachedChat(host, attachment);
      return quote(retell(host, chat, { through, withCleared: true }));
    }
    case "annotations":
      return quote(attachedComments(host, attachment));
  }
}

async function readLocal(path: string, range: TextRange | undefined, inline: boolean): Promise<string | Image> {
  const name = range ? `${path}, lines ${range.start.line + 1} to ${range.end.line + 1}` : path;
  const mediaType = IMAGE_TYPES[extname(path).toLowerCase()];
  // A client may name a file that only it can read. The agent then gets the name, as for a folder.
  const stats = await stat(path).catch(() => undefined);
  const isWanted =
    stats?.isFile() && (mediaType ? stats.size <= IMAGE_BYTES : inline && stats.size <= INLINE_TEXT_BYTES);
  const data = isWanted ? await readFile(path).catch(() => undefined) : undefined;
  if (data && mediaType) return { mediaType, base64: data.toString("base64") };
  if (!data || !isUtf8(data)) return `Attached: ${name}`;
  const text = new TextDecoder().decode(data);
  if (!range) return block(name, text);
  const lines = text.split("\n").slice(range.start.line, range.end.line + 1);
  return block(name, lines.join("\n"));
}

function attachedChat(
  host: Host,
  { resource, endTurn }: Extract<Attachment, { type: "chat" }>,
): { chat: Chat; through?: number } {
  const chat = chatAt(host, resource);
  if (endTurn === undefined) return { chat };
  const through = host.store.turns.ordinalOf(chat.id, endTurn);
  if (through === undefined || chat.state.activeTurn?.id === endTurn) {
    throw invalid(`The attached chat has no finished turn ${endTurn}.`);
  }
  return { chat, through };
}

const isImage = (mediaType: string): boolean => Object.values(IMAGE_TYPES).includes(mediaType);

const block = (name: string, text: string): string =>
  `<attachment name=${JSON.stringify(name)}>\n${text}\n</attachment>`;
