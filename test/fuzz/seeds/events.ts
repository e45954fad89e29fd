// One of each message that the adapters read from their runtimes.
import { PATCH } from "./transcripts.ts";

const system = (subtype: string, fields = {}) => ({ type: "system", subtype, ...fields });
const reply = (block: object, fields = {}) => ({
  type: "assistant",
  message: { id: "m", content: [block] },
  ...fields,
});
const stream = (event: object) => ({ type: "stream_event", event });
const totals = { inputTokens: 9, outputTokens: 2, cacheReadInputTokens: 1, cacheCreationInputTokens: 1, costUSD: 0.1 };

export const CLAUDE = [
  system("init", { session_id: "s" }),
  system("session_state_changed", { state: "idle" }),
  system("api_retry", { attempt: 1, error: "rate_limit", error_status: 429, retry_delay_ms: 500 }),
  system("task_started", {
    task_id: "t",
    task_type: "local_agent",
    tool_use_id: "a",
    description: "Look",
    prompt: "Go.",
  }),
  system("task_started", { task_id: "u", tool_use_id: "b", description: "Wait", is_backgrounded: false }),
  system("task_updated", { task_id: "u", patch: { is_backgrounded: true } }),
  system("task_notification", { task_id: "t", status: "completed" }),
  system("informational", { content: "Note.", level: "warning" }),
  stream({ type: "message_start", message: { id: "n" } }),
  stream({ type: "content_block_delta", index: 0, delta: { text: "Yes." } }),
  reply({ type: "thinking", thinking: "Hm." }, { parent_tool_use_id: "a" }),
  reply({ type: "text", text: "Limited." }, { error: "rate_limit" }),
  reply({ type: "tool_use", id: "a", name: "Write", input: { file_path: "{{folder}}a", content: "b" } }),
  reply({ type: "tool_use", id: "b", name: "Bash", input: { command: "ls" } }),
  { type: "user", uuid: "1", message: { content: [{ type: "tool_result", tool_use_id: "a", content: "Done." }] } },
  { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 4e9 } },
  { type: "result", is_error: false, modelUsage: { m: totals } },
  { type: "result", is_error: true, result: "Limited.", errors: ["No."] },
  { type: "conversation_reset" },
];

const notification = (method: string, params: object, threadId = "s") => ({ method, params: { threadId, ...params } });
const counts = { totalTokens: 11, inputTokens: 9, cachedInputTokens: 1, outputTokens: 2 };
const error = { message: "No.", additionalDetails: "429", codexErrorInfo: { other: { httpStatusCode: 429 } } };
const CODEX_ITEMS = [
  { type: "commandExecution", command: "cat 'a b' | wc", status: "completed", aggregatedOutput: "a" },
  { type: "fileChange", status: "completed", changes: [{ path: "a", diff: "@@\n-a\n+b", kind: { type: "update" } }] },
  { type: "mcpToolCall", server: "s", tool: "t", arguments: {}, status: "failed", result: null, error },
  { type: "webSearch", query: "tides" },
  { type: "imageView", path: "a" },
  { type: "agentMessage", text: "Yes." },
  { type: "reasoning", summary: ["Hm."] },
  { type: "collabAgentToolCall", receiverThreadIds: ["t"], prompt: "Go." },
  { type: "subAgentActivity", agentThreadId: "u", agentPath: "root/a" },
].map((item) => ({ id: item.type, ...item }));

export const CODEX = [
  ...CODEX_ITEMS.flatMap((item) => ["item/started", "item/completed"].map((method) => notification(method, { item }))),
  ...["s", "t"].flatMap((thread) => [
    notification("turn/started", { turn: { id: "1" } }, thread),
    notification("turn/completed", { turn: { id: "1", status: "failed", error } }, thread),
    notification("item/agentMessage/delta", { itemId: "a", delta: "Yes." }, thread),
  ]),
  notification("item/reasoning/summaryTextDelta", { itemId: "b", delta: "Hm.", summaryIndex: 0 }),
  notification("thread/tokenUsage/updated", { tokenUsage: { total: counts, last: counts } }),
  notification("mcpServer/startupStatus/updated", { name: "s", status: "failed", error: "No." }),
  notification("error", { error, willRetry: true }),
  { id: 1, error },
];

const event = (type: string, data: object, fields = {}) => ({ type, data, ...fields });
const observation = { quotaId: "q", capacityState: "exhausted", budgetMetadata: { resetAtEpochMs: 4e12 } };

export const COPILOT = [
  event("assistant.turn_start", {}, { id: "1" }),
  event("user.message", { clientTurnId: "a" }, { id: "2" }),
  event("assistant.message_delta", { messageId: "m", deltaContent: "Yes." }),
  event("assistant.message", { messageId: "n", content: "Yes." }, { agentId: "s" }),
  event("assistant.reasoning_delta", { reasoningId: "r", deltaContent: "Hm." }),
  event("tool.execution_start", { toolCallId: "a", toolName: "bash", arguments: { command: "ls" } }),
  event("tool.execution_start", { toolCallId: "b", toolName: "apply_patch", arguments: PATCH }),
  event("tool.execution_complete", { toolCallId: "a", success: true, result: { content: "a" }, shellExecution: {} }),
  event("subagent.started", { toolCallId: "a", agentDescription: "Look" }, { agentId: "s" }),
  event("subagent.completed", { cancelled: false }, { agentId: "s" }),
  event("assistant.usage", { inputTokens: 9, outputTokens: 2, cacheReadTokens: 1, model: "m" }),
  event("model.call_failure", { statusCode: 500 }),
  event("session.quota_observation", { observation }),
  event("session.warning", { warningType: "policy_blocked", message: "No." }),
  event("session.error", { errorType: "quota", message: "Limited.", statusCode: 429 }),
  event("assistant.idle", { aborted: false }, { id: "3" }),
];

const update = (sessionUpdate: string, fields: object) => ({
  jsonrpc: "2.0",
  method: "session/update",
  params: { sessionId: "s", update: { sessionUpdate, ...fields } },
});
const words = { type: "text", text: "Yes." };
const toolCall = { toolCallId: "a", title: "bash", kind: "execute", rawInput: { command: "ls" } };

export const ACP = [
  update("agent_message_chunk", { content: words, messageId: "m" }),
  update("agent_thought_chunk", { content: { type: "resource", resource: { uri: "a:b", text: "Hm." } } }),
  update("notice", { severity: "warning", title: "Note", description: "This." }),
  update("tool_call", { ...toolCall, status: "in_progress" }),
  update("tool_call", { toolCallId: "b", title: "Edit", kind: "edit", status: "failed", locations: [{ path: "a" }] }),
  update("tool_call_update", { toolCallId: "a", status: "completed", content: [{ type: "content", content: words }] }),
  update("tool_call_update", {
    toolCallId: "c",
    status: "completed",
    content: [{ type: "diff", path: "a", newText: "b" }],
  }),
  update("available_commands_update", { availableCommands: [{ name: "a", description: "A", input: { hint: "b" } }] }),
  update("config_option_update", { configOptions: [] }),
  {
    jsonrpc: "2.0",
    id: "ask",
    method: "session/request_permission",
    params: { sessionId: "s", toolCall, options: [{ optionId: "y", name: "Yes", kind: "allow_once" }] },
  },
];

const openCode = (type: string, properties: object, sessionID = "s") => ({
  type,
  properties: { sessionID, ...properties },
});
const part = (fields: object, sessionID?: string) =>
  openCode("message.part.updated", { part: { id: "p", ...fields } }, sessionID);
const task = (status: string) => ({
  type: "tool",
  callID: "a",
  tool: "task",
  state: { status, input: { prompt: "Go." }, metadata: { sessionId: "t" } },
});

export const OPENCODE = [
  part(task("running")),
  part(task("completed")),
  part(
    { type: "tool", callID: "b", tool: "bash", state: { status: "completed", input: { command: "ls" }, output: "a" } },
    "t",
  ),
  part({ type: "step-finish", cost: 0.1, tokens: { input: 9, output: 2, reasoning: 1, cache: { read: 1, write: 1 } } }),
  openCode("message.part.delta", { partID: "p", delta: "Yes." }, "t"),
  openCode(
    "permission.asked",
    { id: "q", permission: "edit", metadata: { filepath: "a" }, tool: { callID: "c" } },
    "t",
  ),
  openCode("permission.asked", { id: "r", permission: "read", patterns: ["a"], tool: { callID: "c" } }, "t"),
  openCode("session.status", { status: { type: "retry", message: "Limited.", next: 4e12 } }),
  openCode("session.error", { error: { data: { statusCode: 429 } } }),
];
