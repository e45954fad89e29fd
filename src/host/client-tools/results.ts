// What a client reports of a call: as it is stored, and as the agent reads it.
import type { HostToolResult } from "../../agents/agent.ts";
import type { SessionId } from "../../protocol/identity.ts";
import { MAX_INLINE_BYTES } from "../../protocol/limits.ts";
import type { ToolContent, ToolResult } from "../../protocol/state.ts";
import { TEXT_TYPE, textIn } from "../../workspace/files/encoding.ts";
import { inlineOrStored, storeContent, storedBytes } from "../contents.ts";
import type { Host } from "../host.ts";
import { clip } from "../text.ts";

const MESSAGE_CHARACTERS = 3000;

/** Large parts go by reference. */
export function compactContent(host: Host, session: SessionId, content: ToolContent[]): ToolContent[] {
  return content.map((part) => {
    if (part.type === "embeddedResource" && part.data.length > MAX_INLINE_BYTES) {
      return { type: "resource", ...storeContent(host, session, Buffer.from(part.data, "base64"), part.contentType) };
    }
    const text = part.type === "text" ? inlineOrStored(host, session, part.text) : undefined;
    return typeof text === "object" ? { type: "resource", ...text } : part;
  });
}

export function compactResult(host: Host, session: SessionId, result: ToolResult): ToolResult {
  const { content = [], structuredContent, error } = result;
  const structure = structuredContent && inlineOrStored(host, session, JSON.stringify(structuredContent));
  const isStored = typeof structure === "object";
  return {
    ...result,
    content: [
      ...compactContent(host, session, content),
      ...(isStored ? [{ type: "resource" as const, ...structure }] : []),
    ],
    structuredContent: isStored ? undefined : structuredContent,
    error: error && { ...error, message: clip(error.message, MESSAGE_CHARACTERS) },
  };
}

export function resultForAgent(
  host: Host,
  { success, content = [], structuredContent, error }: ToolResult,
): HostToolResult {
  // As in MCP, structured content repeats the other content, where there is any.
  const output = content.map((part) => textOf(host, part)).join("\n") || JSON.stringify(structuredContent) || "";
  if (success) return { ok: true, text: output };
  return { ok: false, text: [...new Set([error?.message, output])].filter(Boolean).join("\n") || "The tool failed." };
}

function textOf(host: Host, part: ToolContent): string {
  switch (part.type) {
    case "text":
      return part.text;
    case "embeddedResource":
      return decode(Buffer.from(part.data, "base64"), part.contentType);
    case "resource": {
      const stored = storedBytes(host, part.uri);
      return stored ? decode(stored, part.contentType) : `[${part.uri}]`;
    }
    default:
      return JSON.stringify(part);
  }
}

function decode(data: Buffer, contentType = "text/plain"): string {
  return TEXT_TYPE.test(contentType) ? textIn({ data, contentType }) : `[${contentType}, shown only to the user]`;
}
