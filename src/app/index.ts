// `hostler/host`: embed a host, with agents of your own if you like.
export {
  type Agent,
  type AgentCapabilities,
  type AgentCredential,
  AgentError,
  type AgentProbe,
  type Conversation,
  type ConversationContext,
  type ConversationStart,
  type HostToolCall,
  type HostToolDefinition,
  type HostToolResult,
  type ModelListing,
  type ModelRef,
  type PermissionDecision,
  type PersonAnswers,
  type Prompt,
  type TurnSettings,
} from "../agents/agent.ts";
export type { AgentEvent, AgentFailure, ToolEffect, ToolUse, UsageIncrement } from "../agents/events.ts";
export type { LoadedItem, SwitchedOff } from "../agents/loaded.ts";
export type { OwnCli, PastEvent, TimedEvent, TranscriptReader, Transcripts } from "../agents/own-cli.ts";
export { localHost } from "../config/local-host.ts";
export { type RunningHost, startHost, type StartOptions } from "./start-host.ts";
