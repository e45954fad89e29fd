// Large content is stored once and travels as a reference, so that state and frames stay small.
import { randomUUID } from "node:crypto";
import { CONTENT_PREFIX, type SessionId } from "../protocol/identity.ts";
import { MAX_INLINE_BYTES } from "../protocol/limits.ts";
import type { Attachment, ContentRef, ToolContent } from "../protocol/state.ts";
import { textContent } from "../workspace/files/encoding.ts";
import type { Host } from "./host.ts";
import { sliceWhole } from "./text.ts";

const PREVIEW_CHARACTERS = 2000;

export function storeContent(host: Host, session: SessionId, data: Buffer, contentType = "text/plain"): ContentRef {
  const uri = CONTENT_PREFIX + randomUUID();
  host.store.contents.add(uri, session, { contentType, data });
  return { uri, sizeHint: data.length, contentType };
}

export function storedContent(host: Host, uri: string): { data: Buffer; contentType: string } | undefined {
  const content = host.store.contents.get(uri);
  return content && { data: Buffer.from(content.data), contentType: content.contentType };
}

export const storedBytes = (host: Host, uri: string): Buffer | undefined => storedContent(host, uri)?.data;

export function inlineOrStored(host: Host, session: SessionId, text: string): string | ContentRef {
  if (Buffer.byteLength(text) <= MAX_INLINE_BYTES) return text;
  const { data, contentType } = textContent(text);
  return storeContent(host, session, data, contentType);
}

export function outputContent(host: Host, session: SessionId, output: string): ToolContent[] {
  const content = inlineOrStored(host, session, output);
  if (typeof content === "string") return content ? [{ type: "text", text: content }] : [];
  return [
    { type: "text", text: `${sliceWhole(output, 0, PREVIEW_CHARACTERS)}\n[cut short; the whole output is attached]` },
    { type: "resource", ...content },
  ];
}

export function compactAttachment(host: Host, session: SessionId, attachment: Attachment): Attachment {
  if (attachment.type !== "embeddedResource" || attachment.data.length <= MAX_INLINE_BYTES) return attachment;
  const { data, contentType, label, displayKind } = attachment;
  return {
    type: "resource",
    label,
    displayKind,
    ...storeContent(host, session, Buffer.from(data, "base64"), contentType),
  };
}
