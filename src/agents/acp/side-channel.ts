// What a preset can add to ACP, for an agent that has another way in to its process.
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { ConversationContext, ModelListing, PermissionDecision } from "../agent.ts";
import type { LoadedItem, SwitchedOff } from "../loaded.ts";
import type { TimedEvent } from "../own-cli.ts";

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** Whether the folder's own hooks and MCP servers may run. */
  trusted: boolean;
  switchedOff?: SwitchedOff;
}

/** Usable once the process has answered `initialize`. */
export interface SideChannel {
  /** Lists the models without starting a session. */
  listModels(): Promise<ModelListing[]>;
  /** Lists the skills and commands without starting a session or an MCP server. */
  listCommands(): Promise<LoadedItem[]>;
  /** What ACP does not tell: skills and MCP servers. */
  listLoaded(): Promise<LoadedItem[]>;
  /** Reads a stored session without opening it. */
  readHistory(sessionId: string): Promise<TimedEvent[]>;
  setMcpServer(name: string, running: boolean): Promise<void>;
  /** Called before the session's first prompt. From then on the side channel, not ACP, reports its usage. */
  watch(sessionId: string, context: ConversationContext): Promise<SessionWatch>;
  /** Called when the process has gone. */
  close(): Promise<void>;
}

export interface SessionWatch {
  /** Whether the agent has this slash command. Throws if it may not run. */
  admitCommand(name: string): Promise<boolean>;
  /** For a permission request that the side channel answers itself: resolves once it has. Otherwise undefined. */
  answerTo(call: ToolCallUpdate): Promise<PermissionDecision | undefined>;
  /** Refuses a tool call with a reason for the model, for which ACP has no field. */
  deny(toolCallId: string, reason: string): Promise<void>;
  isBusy(): Promise<boolean>;
  /** The HTTP status of the model request that failed the latest turn. */
  failedStatus(): number | undefined;
}
