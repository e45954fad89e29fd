// What the host asks of an agent, and all that it knows about one.
import { messageOf } from "../protocol/errors.ts";
import type { PermissionLevel } from "../protocol/extensions.ts";
import type { InputQuestion, JsonObject, ProtectedResource } from "../protocol/state.ts";
import type { AgentEvent, AgentFailure, ToolUse } from "./events.ts";
import type { LoadedItem, SwitchedOff } from "./loaded.ts";
import type { OwnCli } from "./own-cli.ts";

/** A runtime that the host can run. It is registered under a name that it never learns. */
export interface Agent {
  readonly displayName: string;
  readonly description: string;
  readonly capabilities?: AgentCapabilities;
  /** The service for which a client may push a token, which then reaches `probe` and `open`. Store it nowhere. */
  readonly protectedResource?: ProtectedResource;
  /** Lists the models and reports the sign-in state. May start the runtime; the host caches the answer. */
  probe(signal: AbortSignal, token?: string): Promise<AgentProbe>;
  /** Called for a chat's first turn or just ahead of it, and again after the host has closed an idle or broken conversation. */
  open(context: ConversationContext): Promise<Conversation>;
  /** The skills and commands that a conversation in `cwd` would have. Runs none of its code, and stores nothing. */
  listCommands?(cwd: string, signal: AbortSignal): Promise<LoadedItem[]>;
  /** For an agent that people also use at a terminal. */
  ownCli?(): Promise<OwnCli>;
  /** Stops whatever the agent's conversations share. */
  close?(): Promise<void>;
}

/** What the runtime can do by itself. The host supplies or refuses the rest. */
export interface AgentCapabilities {
  /** Reopens a conversation from its handle. Otherwise the host opens a new one and retells the history. */
  resume?: boolean;
  /** Copies a conversation up to a checkpoint, for fork and truncate. Otherwise the host retells the history. */
  fork?: boolean;
  /** Has a question tool of its own, which calls `askPerson`. Otherwise the host offers `ask_user`. */
  questions?: boolean;
  /** Puts `costUsd` in its usage events. Otherwise a cost cap is refused. */
  cost?: boolean;
  /** May be opened while a message is being written: that costs nothing, and a new one has no `handle` until a turn. */
  warmUp?: boolean;
}

export interface AgentProbe {
  models: ModelListing[];
  /** Present when the agent's own transport cannot be used: one line that says how to sign in. */
  signedOut?: string;
}

/** A model as its runtime knows it. */
export interface ModelRef {
  /** The runtime's own id. */
  id: string;
  /** The endpoint that reaches it. Absent for an agent whose models are selected by bare id. */
  transport?: string;
}

export interface ModelListing extends ModelRef {
  name: string;
  /** For an alias, the id of the model behind it. */
  resolvesTo?: string;
  /** Runs when nobody picks a model. Without one, the first listed does. */
  isDefault?: boolean;
  /** Its transport has a key of its own, so it works while the agent is signed out. */
  needsNoSignIn?: boolean;
  /** The reasoning efforts that it accepts, lowest first. */
  efforts?: string[];
  supportsVision?: boolean;
  maxContextWindow?: number;
}

/** How one turn is to run. */
export interface TurnSettings {
  /** Absent when nobody has picked one: the runtime uses its own default. */
  model?: ModelRef;
  effort?: string;
  /** Only for setting up a sandbox. Whether a tool may run is for `requestPermission` to say. */
  level: PermissionLevel;
}

export type ConversationStart =
  | { kind: "new" }
  | { kind: "resume"; handle: string }
  /** A new conversation that holds the one behind `handle` through the turn that ended at `checkpoint`. */
  | { kind: "fork"; handle: string; checkpoint: string };

/** One chat's side of the host. Every function here is already bound to that chat. */
export interface ConversationContext {
  cwd: string;
  /** Whether the folder's hooks and MCP servers may run. Its instructions, skills and commands always load. */
  trusted: boolean;
  start: ConversationStart;
  /** Those of the first turn. The host reopens the conversation when the transport changes. */
  settings: TurnSettings;
  tools: HostToolDefinition[];
  /** To be left out. Only ever what `listLoaded` has listed. */
  switchedOff?: SwitchedOff;
  /** For the agent's `protectedResource`. Never set for a model that `needsNoSignIn`. */
  token?: string;
  /** Aborted when the host gives up on the conversation: end its processes at once, even while opening. */
  signal: AbortSignal;
  /** Stands for this chat alone: in the environment of its process, and as the bearer token at `mcpUrl`. */
  credential: AgentCredential;
  emit(event: AgentEvent): void;
  /** Runs a host tool. The host shows and confirms the call, so drop the runtime's own copy. Never rejects. */
  callTool(call: HostToolCall): Promise<HostToolResult>;
  /** Resolves once the turn may change files. `callTool` and `requestPermission` wait for that themselves. */
  prepared(): Promise<void>;
  /** Whether a call only reads, and nothing of the host's private data. It then needs no `requestPermission`. */
  isFreeRead?(use: ToolUse): boolean;
  /** Ask before every tool of the runtime's that is not a free read. Never rejects. */
  requestPermission(use: ToolUse): Promise<PermissionDecision>;
  /** Resolves with no answers when the person declines or the turn ends. Never rejects. */
  askPerson(questions: InputQuestion[]): Promise<PersonAnswers | undefined>;
}

export interface AgentCredential {
  token: string;
  /** Serves the host tools over MCP, for a runtime that cannot take them any other way. */
  mcpUrl: string;
  /** Add these to the process's environment, so that a `hostler` command run by the agent speaks as the agent. */
  env: Record<string, string>;
}

export interface Conversation {
  /** Starts a turn, which ends with one `turnEnded` or `exited` event. Never called during a turn. */
  send(prompt: Prompt, settings: TurnSettings): Promise<void>;
  /**
   * True if nothing that this prompt sets off, such as a hook, can change a file before it has asked the host or awaited
   * `prepared`. The prompt is then sent while the turn's checkpoint is still being taken.
   */
  asksBeforeWriting?(prompt: Prompt): Promise<boolean>;
  /** Adds a message to the running turn; false if it came too late. Without it, the message runs next. */
  steer?(prompt: Prompt): Promise<boolean>;
  /** Asks the runtime to end the turn. If `turnEnded` does not follow soon, the host aborts `signal`. */
  cancel(): Promise<void>;
  /** Asked after a long silence, to tell a slow turn from one whose end was never reported. */
  isBusy?(): Promise<boolean>;
  /** Asked a moment after opening, after each turn and on `loadedChanged`, but never while a reply has yet to begin. */
  listLoaded?(): Promise<LoadedItem[]>;
  /** Stops or starts again a server that it has listed. Without it, the host reopens the conversation. */
  setMcpServer?(name: string, running: boolean): Promise<void>;
  /** Frees an idle conversation, which stays resumable. */
  close(): Promise<void>;
}

export interface Prompt {
  text: string;
  /** Not typed by a person: no slash command or `@file` in it may be acted on. */
  literal: boolean;
  images: { mediaType: string; base64: string }[];
}

export interface HostToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. The host validates the input, so the runtime need not. */
  inputSchema: JsonObject;
}

export interface HostToolCall {
  /** The runtime's id for the call. A repeated id gets the first result. */
  id?: string;
  name: string;
  input: unknown;
}

export interface HostToolResult {
  ok: boolean;
  text: string;
}

export type PermissionDecision = { allowed: true } | { allowed: false; reason: string };

/** For each answered question's id: the labels picked, or the text typed. */
export type PersonAnswers = Record<string, string[]>;

/** Thrown by `probe`, `open` or `send` to say which kind of failure it was. */
export class AgentError extends Error implements AgentFailure {
  readonly kind: AgentFailure["kind"];

  constructor(kind: AgentFailure["kind"], message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export function asFailure(error: unknown): AgentFailure {
  return { kind: error instanceof AgentError ? error.kind : "failed", message: messageOf(error) };
}
