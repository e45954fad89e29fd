// Puts content that the host stores by reference back into a turn.
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { CONTENT_PREFIX, UTF16_TEXT } from "../../protocol/identity.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import type { ActiveTurn, Attachment, ContentRef, ResponsePart, ToolContent, Turn } from "../../protocol/state.ts";
import type { Client } from "../client.ts";

const BINARY = "application/octet-stream";

export async function withContents<T extends Turn | ActiveTurn>(client: Client, turn: T): Promise<T> {
  const { message } = turn;
  const attachments = message.attachments && (await inTurn(message.attachments, (each) => attachment(client, each)));
  const responseParts = await inTurn(turn.responseParts, (each) => part(client, each));
  return { ...turn, message: { ...message, attachments }, responseParts };
}

async function attachment(client: Client, original: Attachment): Promise<Attachment> {
  if (original.type !== "resource") return original;
  const { label, displayKind, contentType = BINARY } = original;
  const data = await base64Of(client, original);
  return data === undefined ? original : { type: "embeddedResource", label, displayKind, contentType, data };
}

async function part(client: Client, original: ResponsePart): Promise<ResponsePart> {
  if (original.kind !== "toolCall") return original;
  const toolCall = { ...original.toolCall };
  if ("toolInput" in toolCall && typeof toolCall.toolInput === "object") {
    const data = await base64Of(client, toolCall.toolInput);
    if (data !== undefined) toolCall.toolInput = decodeText(data, toolCall.toolInput.contentType);
  }
  if ("content" in toolCall && toolCall.content) {
    toolCall.content = await inTurn(toolCall.content, (each) => output(client, each));
  }
  return { ...original, toolCall };
}

async function output(client: Client, original: ToolContent): Promise<ToolContent> {
  if (original.type !== "resource") return original;
  const { contentType = BINARY } = original;
  const data = await base64Of(client, original);
  if (data === undefined) return original;
  return contentType === "text/plain" || contentType === UTF16_TEXT
    ? { type: "text", text: decodeText(data, contentType) }
    : { type: "embeddedResource", contentType, data };
}

/** Absent for a reference to anything else, such as a file, or to what went with another session. */
async function base64Of(client: Client, { uri }: ContentRef): Promise<string | undefined> {
  if (!uri.startsWith(CONTENT_PREFIX)) return undefined;
  let bytes = "";
  try {
    for (let offset: number | undefined = 0; offset !== undefined;) {
      const range: ResultOf<"x-hostler/readRange"> = await client.request("x-hostler/readRange", { uri, offset });
      bytes += atob(range.data);
      offset = range.nextOffset;
    }
  } catch (error) {
    if (error instanceof ProtocolError && error.code === ErrorCode.notFound) return undefined;
    throw error;
  }
  return btoa(bytes);
}

export function decodeText(base64: string, contentType?: string): string {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  // `TextDecoder` would replace the very half pairs for which UTF-16 was chosen.
  if (contentType === UTF16_TEXT) {
    return Array.from(new Uint16Array(bytes.buffer, 0, bytes.length >> 1), (unit) => String.fromCharCode(unit)).join(
      "",
    );
  }
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** One at a time, so that a turn with many large outputs does not flood the host. */
async function inTurn<T>(items: T[], change: (item: T) => Promise<T>): Promise<T[]> {
  const changed: T[] = [];
  for (const item of items) changed.push(await change(item));
  return changed;
}
