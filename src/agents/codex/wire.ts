// The parts of the app server's protocol that the adapter uses. `codex app-server generate-ts` prints all of it.
import type { JsonObject } from "../../protocol/state.ts";

export type UserInput =
  { type: "text"; text: string } | { type: "image"; url: string } | { type: "skill"; name: string; path: string };

export interface Skill {
  name: string;
  description: string;
  path: string;
  enabled: boolean;
}

export interface McpStatus {
  name: string;
  status: "starting" | "ready" | "failed" | "cancelled";
  error?: string | null;
}

export interface Model {
  model: string;
  displayName: string;
  isDefault: boolean;
  defaultReasoningEffort: string;
  supportedReasoningEfforts: { reasoningEffort: string }[];
  inputModalities: string[];
}

export interface Config {
  model: string | null;
  model_provider: string | null;
  model_reasoning_effort: string | null;
  developer_instructions: string | null;
  project_doc_fallback_filenames?: string[] | null;
}

export interface ConfigLayer {
  /** Only a project's layer has a `dotCodexFolder`. */
  name: { dotCodexFolder?: string };
  config: { mcp_servers?: JsonObject };
  disabledReason?: string | null;
}

export interface Hook {
  key: string;
  currentHash: string;
  command?: string;
}

export interface ThreadParams {
  cwd: string;
  model?: string;
  modelProvider: string;
  approvalPolicy: "untrusted";
  approvalsReviewer: "user";
  sandbox: "read-only";
  developerInstructions?: string;
  /** Dotted keys of config.toml, for this thread alone. */
  config: JsonObject;
}

export interface OpenedThread {
  thread: { id: string };
  model: string;
  reasoningEffort: string | null;
  instructionSources: string[];
}

interface InThread {
  threadId: string;
}

/** What the adapter may ask: each method's parameters and result. */
export interface Methods {
  initialize: [{ clientInfo: JsonObject; capabilities: JsonObject }, unknown];
  "account/read": [JsonObject, { account: unknown; requiresOpenaiAuth: boolean }];
  "config/read": [{ cwd?: string; includeLayers?: boolean }, { config: Config; layers?: ConfigLayer[] | null }];
  "hooks/list": [JsonObject, { data: { hooks: Hook[] }[] }];
  "mcpServerStatus/list": [InThread & { serverName: string; detail: "toolsAndAuthOnly" }, unknown];
  "model/list": [{ cursor: string | null }, { data: Model[]; nextCursor: string | null }];
  "skills/list": [{ cwds: string[]; forceReload: boolean }, { data: { skills: Skill[] }[] }];
  "thread/start": [ThreadParams & { dynamicTools: JsonObject[] }, OpenedThread];
  "thread/resume": [ThreadParams & InThread & { excludeTurns: true }, OpenedThread];
  "thread/fork": [ThreadParams & InThread & { excludeTurns: true; lastTurnId?: string }, OpenedThread];
  "thread/read": [InThread, { thread: { status: { type: string } } }];
  "thread/unsubscribe": [InThread, { status: "unsubscribed" | "notSubscribed" | "notLoaded" }];
  "thread/backgroundTerminals/list": [InThread, { data: { itemId: string; processId: string }[] }];
  "thread/backgroundTerminals/terminate": [InThread & { processId: string }, unknown];
  "turn/start": [
    InThread & { input: UserInput[]; model?: string; effort?: string; sandboxPolicy: { type: "dangerFullAccess" } },
    { turn: Turn },
  ];
  "turn/steer": [InThread & { input: UserInput[]; expectedTurnId: string }, unknown];
  "turn/interrupt": [InThread & { turnId: string }, unknown];
}

export interface Turn {
  id: string;
  status: "inProgress" | "completed" | "interrupted" | "failed";
  error: TurnError | null;
}

export interface TurnError {
  message: string;
  additionalDetails?: string | null;
  /** A code, or an object with the code as its only key. */
  codexErrorInfo?: string | Record<string, { httpStatusCode?: number | null }> | null;
}

export interface TokenCounts {
  totalTokens: number;
  /** Includes the cached ones. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
}

export type ToolItem = { id: string } & (
  | { type: "commandExecution"; command: string; status: string; aggregatedOutput: string | null }
  | {
      type: "fileChange";
      status: string;
      changes: { path: string; diff: string; kind: { type: string; move_path?: string | null } }[];
    }
  | {
      type: "mcpToolCall";
      server: string;
      tool: string;
      arguments: unknown;
      status: string;
      result: { content: { text?: string }[] } | null;
      error: { message: string } | null;
    }
  | { type: "webSearch"; query: string }
  | { type: "imageView"; path: string }
);

export type Item =
  | ToolItem
  | ({ id: string } & (
      | { type: "userMessage" | "contextCompaction" }
      | { type: "agentMessage"; text: string }
      | { type: "reasoning"; summary: string[] }
      // Older and newer models report their subagents differently.
      | { type: "collabAgentToolCall"; tool: string; receiverThreadIds: string[]; prompt: string | null }
      | { type: "subAgentActivity"; agentThreadId: string; agentPath: string }
    ));

interface Message<Method, Params> {
  method: Method;
  params: InThread & { turnId?: string | null } & Params;
}

/** The account's usage limits. `resetsAt` is in seconds. */
export type RateLimits = Partial<
  Record<"primary" | "secondary", { usedPercent: number; resetsAt: number | null } | null>
>;

export type Notification =
  | Message<"account/rateLimits/updated", { rateLimits?: RateLimits }>
  | Message<"item/agentMessage/delta", { itemId: string; delta: string }>
  | Message<"item/reasoning/summaryTextDelta", { itemId: string; delta: string; summaryIndex: number }>
  | Message<"item/reasoning/textDelta", { itemId: string; delta: string }>
  | Message<"item/started" | "item/completed", { item: Item }>
  | Message<"turn/started" | "turn/completed", { turn: Turn }>
  | Message<"thread/tokenUsage/updated", { tokenUsage: { total: TokenCounts; last: TokenCounts } }>
  | Message<"mcpServer/startupStatus/updated", McpStatus>
  | Message<"thread/closed", object>
  | Message<"error", { error: TurnError; willRetry: boolean }>;

export type ServerRequest =
  | Message<"item/tool/call", { callId: string; tool: string; arguments: unknown }>
  | Message<"item/commandExecution/requestApproval", { itemId: string; cwd?: string | null }>
  | Message<"item/fileChange/requestApproval", { itemId: string }>
  | Message<"mcpServer/elicitation/request", { _meta?: JsonObject | null }>;

/** What a PreToolUse hook is told. */
export interface HookInput {
  /** The chat's own thread, also when a subagent makes the call. */
  session_id: string;
  /** The subagent's thread. */
  agent_id?: string;
  cwd: string;
  tool_name: string;
  tool_input: JsonObject;
  tool_use_id: string;
  /** Set for a patch that Codex found inside a command. */
  parent_tool_use_id?: string;
}
