// Turns ACP's updates and usage into the host's events.
import type { AvailableCommandsUpdate, ContentBlock, SessionUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { ContentEvent, UsageIncrement } from "../events.ts";
import type { LoadedItem } from "../loaded.ts";

/** The part of a reply that an update holds, if it is not about a tool call. */
export function contentOf(update: SessionUpdate): ContentEvent | undefined {
  switch (update.sessionUpdate) {
    case "agent_message_chunk":
      return { type: "text", text: textOf(update.content), blockId: update.messageId ?? undefined };
    case "agent_thought_chunk":
      return { type: "reasoning", text: textOf(update.content), blockId: update.messageId ?? undefined };
    case "notice":
      return { type: "notice", text: [update.title, update.description].filter(Boolean).join(": ") };
    default:
      return undefined;
  }
}

export function commandsOf({ availableCommands }: AvailableCommandsUpdate): LoadedItem[] {
  return availableCommands.map(({ name, description, input }) => ({
    kind: "command",
    name,
    description,
    argumentHint: input?.hint,
  }));
}

function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `[${block.name}](${block.uri})`;
  return block.type === "resource" && "text" in block.resource ? block.resource.text : `[${block.type}]`;
}

const tokens = z.int().nonnegative();

/** Not yet in stable ACP, though many agents send it. */
const promptUsageSchema = z.object({
  usage: z.object({
    inputTokens: tokens,
    outputTokens: tokens,
    thoughtTokens: tokens.nullish(),
    cachedReadTokens: tokens.nullish(),
    cachedWriteTokens: tokens.nullish(),
  }),
});

/** The tokens in the answer to a prompt. */
export function usageOf(response: unknown): UsageIncrement | undefined {
  const usage = promptUsageSchema.safeParse(response).data?.usage;
  if (!usage) return undefined;
  return {
    inputTokens: usage.inputTokens + (usage.cachedWriteTokens ?? 0),
    outputTokens: usage.outputTokens + (usage.thoughtTokens ?? 0),
    cacheReadTokens: usage.cachedReadTokens ?? undefined,
  };
}
