// Questions that tests ask of a request.
import type { Image, Message, ModelRequest, OfferedTool, ToolResult } from "./wire.ts";

/** What has been added since the model last spoke. */
export function newMessages({ messages }: ModelRequest): Message[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
}

export function newPrompt(request: ModelRequest): string {
  return newMessages(request)
    .flatMap(({ role, text }) => (role === "user" ? text : []))
    .join("\n");
}

export function newResults(request: ModelRequest): ToolResult[] {
  return newMessages(request).filter((message) => message.role === "tool");
}

export function imagesIn({ messages }: ModelRequest): Image[] {
  return messages.flatMap((message) => (message.role === "user" ? message.images : []));
}

/** All the text that the model was given, wherever the runtime chose to put it. */
export function allText({ system, messages, tools }: ModelRequest): string {
  return [system, ...messages.map(({ text }) => text), ...tools.map(({ description }) => description)].join("\n");
}

/**
 * The offered tool that `name` means, under any prefix or namespace. The host's wins over a runtime's own of the same
 * name, which `namespace.name` picks.
 */
export function findTool({ tools }: ModelRequest, name: string): OfferedTool | undefined {
  const fullName = (tool: OfferedTool) => (tool.namespace ? `${tool.namespace}.${tool.name}` : tool.name);
  const prefixed = tools.filter((tool) => ["_", "-", "."].some((joint) => fullName(tool).endsWith(joint + name)));
  return (
    prefixed.find((tool) => /^(mcp__)?host/.test(fullName(tool))) ??
    tools.find((tool) => fullName(tool) === name) ??
    tools.find((tool) => tool.name === name) ??
    prefixed[0]
  );
}
