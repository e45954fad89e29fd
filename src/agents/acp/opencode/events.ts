// The events of OpenCode's HTTP API that say more than its ACP updates do.
import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { UsageIncrement } from "../../events.ts";

const paths = { filePath: z.string().optional(), movePath: z.string().optional() };

export const toolPartSchema = z.object({
  type: z.literal("tool"),
  callID: z.string(),
  tool: z.string(),
  state: z.object({
    status: z.enum(["pending", "running", "completed", "error"]),
    input: z.record(z.string(), z.unknown()),
    output: z.string().optional(),
    error: z.string().optional(),
    /** For the `task` tool, the subagent's session. */
    metadata: z.object({ sessionId: z.string().optional() }).optional(),
  }),
});

const stepPartSchema = z.object({
  type: z.literal("step-finish"),
  cost: z.number(),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
});

const partSchema = z
  .object({ id: z.string() })
  .and(z.union([toolPartSchema, stepPartSchema, z.object({ type: z.literal("reasoning") })]));

export const permissionRequestSchema = z.object({
  id: z.string(),
  permission: z.string(),
  patterns: z.array(z.string()).default([]),
  metadata: z.looseObject({ filepath: z.string().optional(), files: z.array(z.object(paths)).optional() }),
  tool: z.object({ callID: z.string() }).optional(),
});

const eventOf = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), properties: z.object({ sessionID: z.string(), ...shape }) });

const eventSchema = z.discriminatedUnion("type", [
  eventOf("message.part.updated", { part: partSchema }),
  eventOf("message.part.delta", { partID: z.string(), delta: z.string() }),
  eventOf("permission.asked", permissionRequestSchema.shape),
  eventOf("session.error", { error: z.object({ data: z.object({ statusCode: z.number().optional() }) }) }),
  eventOf("session.status", {
    status: z.union([
      z.object({ type: z.literal("retry"), message: z.string(), next: z.number() }),
      z.object({ type: z.literal("busy") }),
    ]),
  }),
]);

export type OpenCodeEvent = z.infer<typeof eventSchema>;
export type ToolPart = z.infer<typeof toolPartSchema>;
export type PermissionRequest = z.infer<typeof permissionRequestSchema>;

/** Undefined for every other event. */
export function parseEvent(json: string): OpenCodeEvent | undefined {
  try {
    return eventSchema.safeParse(JSON.parse(json)).data;
  } catch {
    return undefined;
  }
}

export function usageOfStep({ tokens, cost }: z.infer<typeof stepPartSchema>): UsageIncrement {
  return {
    inputTokens: tokens.input + tokens.cache.write,
    outputTokens: tokens.output + tokens.reasoning,
    cacheReadTokens: tokens.cache.read,
    // Zero is also what OpenCode says of a model whose prices it does not know.
    costUsd: cost > 0 ? cost : undefined,
  };
}

const KINDS = new Map<string, ToolKind>([
  ["bash", "execute"],
  ["edit", "edit"],
  ["write", "edit"],
  ["apply_patch", "edit"],
  ["read", "read"],
  ["glob", "search"],
  ["grep", "search"],
  ["webfetch", "fetch"],
  ["websearch", "fetch"],
]);

const STATUSES = { pending: "pending", running: "in_progress", completed: "completed", error: "failed" } as const;

/** A tool call, as ACP would have reported it. */
export function callOfPart({ callID, tool, state }: ToolPart): ToolCallUpdate {
  const { filePath = state.input.path } = state.input;
  return {
    toolCallId: callID,
    name: tool,
    kind: KINDS.get(tool),
    status: STATUSES[state.status],
    locations: typeof filePath === "string" ? [{ path: filePath }] : undefined,
    rawInput: state.input,
    rawOutput: state.output ?? state.error,
  };
}

export function callOfRequest({ id, permission, metadata, tool }: PermissionRequest): ToolCallUpdate {
  const files = metadata.files?.flatMap(({ filePath, movePath }) => [filePath, movePath]) ?? [metadata.filepath];
  return {
    toolCallId: tool?.callID ?? id,
    title: permission,
    kind: KINDS.get(permission),
    locations: files.filter((path) => path !== undefined).map((path) => ({ path })),
    rawInput: Object.keys(metadata).length > 0 ? metadata : undefined,
  };
}
