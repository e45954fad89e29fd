// The parts of Claude's output that the adapter reads. Everything else fails to parse, and is skipped.
import * as z from "zod";

const uuid = z.string().optional();
/** The call of the Agent tool whose subagent is speaking. */
const parentId = z.string().nullish();
const taskId = z.string().optional();

/** Keeps the items that fit, so that a new kind of block does not hide its neighbours. */
export const listOf = <Item>(item: z.ZodType<Item>) =>
  z.array(z.unknown()).transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));

export const textBlock = z.object({ type: z.literal("text"), text: z.string() });

export const assistantBlock = z.discriminatedUnion("type", [
  textBlock,
  z.object({ type: z.literal("thinking"), thinking: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
]);

export const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_use_id: z.string(),
  is_error: z.boolean().optional(),
  content: z
    .union([z.string(), listOf(textBlock).transform((blocks) => blocks.map(({ text }) => text).join("\n"))])
    .catch(""),
});

const modelTotals = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadInputTokens: z.number(),
  cacheCreationInputTokens: z.number(),
  costUSD: z.number(),
  costBasis: z.string().optional(),
});

const system = <Subtype extends string, Shape extends z.ZodRawShape>(subtype: Subtype, shape: Shape) =>
  z.object({ type: z.literal("system"), subtype: z.literal(subtype), uuid, ...shape });

const systemMessage = z.discriminatedUnion("subtype", [
  system("init", { session_id: z.string() }),
  system("session_state_changed", { state: z.string() }),
  system("api_retry", {
    attempt: z.number(),
    error: z.string(),
    error_status: z.number().nullish(),
    retry_delay_ms: z.number(),
  }),
  system("task_started", {
    task_id: z.string(),
    task_type: z.string().optional(),
    tool_use_id: z.string().optional(),
    description: z.string(),
    prompt: z.string().optional(),
    is_backgrounded: z.boolean().optional(),
    ambient: z.boolean().optional(),
  }),
  system("task_updated", { task_id: z.string(), patch: z.object({ is_backgrounded: z.boolean().optional() }) }),
  system("task_notification", { task_id: z.string(), status: z.string() }),
  system("background_tasks_changed", { tasks: z.array(z.object({ task_id: z.string() })) }),
  system("commands_changed", {}),
  system("status", { compact_result: z.string().optional(), compact_error: z.string().optional() }),
  system("compact_boundary", {}),
  system("model_refusal_fallback", { content: z.string() }),
  system("local_command_output", { content: z.string() }),
  system("informational", { content: z.string(), level: z.string().optional() }),
]);

export const messageSchema = z.discriminatedUnion("type", [
  systemMessage,
  z.object({
    type: z.literal("assistant"),
    uuid,
    parent_tool_use_id: parentId,
    agent_id: taskId,
    /** Set when the text is the runtime's account of a failed request. */
    error: z.string().optional(),
    message: z.object({ id: z.string().optional(), content: listOf(assistantBlock) }),
  }),
  z.object({
    type: z.literal("user"),
    uuid,
    parent_tool_use_id: parentId,
    agent_id: taskId,
    message: z.object({ content: listOf(toolResult).catch([]) }),
  }),
  z.object({
    type: z.literal("result"),
    uuid,
    is_error: z.boolean(),
    result: z.string().optional(),
    errors: z.array(z.string()).optional(),
    terminal_reason: z.string().optional(),
    /** The prompts that it answers. Some failures name only the last. */
    user_message_uuid: z.string().optional(),
    user_message_uuids: z.array(z.string()).default([]),
    modelUsage: z.record(z.string(), modelTotals).catch({}),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    uuid,
    /** `resetsAt` is in seconds. */
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  z.object({ type: z.literal("conversation_reset"), uuid }),
]);

export type Message = z.infer<typeof messageSchema>;
export type MessageOf<Type extends Message["type"]> = Extract<Message, { type: Type }>;
export type SystemMessageOf<Subtype extends MessageOf<"system">["subtype"]> = Extract<Message, { subtype: Subtype }>;
export type ModelTotals = z.infer<typeof modelTotals>;
