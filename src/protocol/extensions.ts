// What Hostler adds to AHP: session config values, `_meta` keys, and the shapes of its `x-hostler/` methods.

/** Narrowest first. */
import type { HostProblem } from "./health.ts";

export const PERMISSION_LEVELS = ["read-only", "ask", "edits", "full"] as const;
export type PermissionLevel = (typeof PERMISSION_LEVELS)[number];

export const exceedsLevel = (level: PermissionLevel, ceiling: PermissionLevel): boolean =>
  PERMISSION_LEVELS.indexOf(level) > PERMISSION_LEVELS.indexOf(ceiling);

/** The ids of a confirmation's options. `allowTask` is offered for creating and messaging only. */
export const Choice = {
  allowOnce: "allow-once",
  allowSession: "allow-session",
  allowTask: "allow-task",
  deny: "deny",
} as const;

/** The key in `message.model.config` that picks the reasoning effort. */
export const EFFORT_KEY = "thinkingLevel";

/** Starts the reason for rejecting a message that the host has taken before, as when only its echo was lost. */
export const ALREADY_RECEIVED = "Already received";

/** Starts the message of a `LimitReached`. */
export const LIMIT_REACHED = "This task has reached its limit";

export const Meta = {
  /** On a message: its `Sender`. Set by the host alone. */
  sender: "hostler.sender",
  /** On a message: its `CauseInfo`. Set by the host alone. */
  cause: "hostler.cause",
  /** On a person's message: the `TaskTerms` of the task that it starts. */
  terms: "hostler.terms",
  /** On a session or chat that an agent created: its `ParentInfo`. */
  parent: "hostler.parent",
  /** On a session: the `Spending` of all its turns. */
  spending: "hostler.spending",
  /** On a session: the id of its default chat's model, or the runtime's name for it if no message chose one. */
  model: "hostler.model",
  /** On a session that runs on another machine: its `MachineInfo`. */
  machine: "hostler.machine",
  /** On a session: the `LimitReached` of a task that began there, until the person extends or stops it. */
  limit: "hostler.limit",
  /** On an archived session, and in the answer to a disposal: sentences that say where its worktree's work is. */
  savedWork: "hostler.savedWork",
  /** On a turn's usage: its cost in US dollars. Absent when unknown. */
  costUsd: "hostler.costUsd",
  /** On the error of a turn that a vendor's limit stopped: when that resets, if the agent said. */
  resetsAt: "hostler.resetsAt",
  /** On a session: by a chat's URI, the time at which its failed turn is to be resumed. */
  resumeAt: "hostler.resumeAt",
  /** On a schedule: its latest `SkippedRun`. */
  skipped: "hostler.skipped",
  /** On a tool call that changes files: its `TextEdit`s as JSON text, or a reference to that. */
  edits: "hostler.edits",
} as const;

export type Sender =
  | { kind: "person"; client?: string }
  | { kind: "chat"; chat: string; link: string; agent: string; title: string }
  | { kind: "host" }
  /** The agent began the turn by itself. */
  | { kind: "runtime" };

/** Text that a tool call replaces, somewhere in a file. `before` is empty when it writes the whole file. */
export interface TextEdit {
  path: string;
  before: string;
  after: string;
}

export interface CauseInfo {
  task: string;
  /** The ids of the chats that the chain of messages has visited, ending with this one. */
  path: string[];
}

export interface ParentInfo {
  session: string;
  chat: string;
  turnId: string;
  task: string;
  /** 1 for a child of a chat that a person opened. */
  depth: number;
}

export interface MachineInfo {
  name: string;
  isReachable: boolean;
}

export interface Spending {
  tokens: number;
  /** The cost of the turns that reported one. */
  costUsd: number;
  /** Some turns reported no cost, so the true cost is unknown and at least `costUsd`. */
  costUnknown: boolean;
}

/** What one task may use. */
export interface Limits {
  depth: number;
  /** Sessions and chats created. */
  created: number;
  /** Turns running at once. */
  running: number;
  /** Messages sent by agents. */
  messages: number;
  /** Visits to one chat along one chain of messages. */
  visits: number;
  tokens?: number;
  costUsd?: number;
  seconds?: number;
}

export const DEFAULT_LIMITS: Limits = { depth: 3, created: 25, running: 8, messages: 200, visits: 12 };

/** What a person allows one task. */
export interface TaskTerms {
  limits?: Partial<Limits>;
  /** Its agents may create and message chats without asking, within their tree or project. */
  allowDelegation?: boolean;
  /** They may do so up to this level, even above their own. Implies `allowDelegation`. */
  grantLevel?: PermissionLevel;
}

export interface LimitReached {
  task: string;
  limit: keyof Limits;
  /** The limit, the usage, the path and the way to go on. */
  message: string;
}

/** A chat that is `waiting` is blocked in a wait for other chats. */
export const CHAT_PHASES = [
  "running",
  "waiting",
  "needsPerson",
  "queued",
  "completed",
  "failed",
  "interrupted",
  "cancelled",
] as const;
export type ChatPhase = (typeof CHAT_PHASES)[number];

export interface TaskChat {
  chat: string;
  session: string;
  /** The chat that brought it into the task. */
  parent?: string;
  agent: string;
  model?: string;
  title: string;
  /** Absent for a chat of this host's. While it cannot be reached, the rest is as it was last heard. */
  machine?: MachineInfo;
  phase: ChatPhase;
  /** Its share of this task. */
  spending: Spending;
}

/** All the work that descends from one message of a person. */
export interface TaskInfo {
  id: string;
  startedAt: string;
  /** `paused` at a cap on tokens, cost or time; `stopped` by a person. */
  state: "active" | "paused" | "stopped";
  /** Nothing of it runs, and nothing will until a person acts. */
  quiet: boolean;
  limits: Limits;
  used: { created: number; messages: number };
  spending: Spending;
  limitReached?: LimitReached;
  /** In the order in which they joined, so the chat that the person wrote to is first. */
  chats: TaskChat[];
}

export interface TaskSummary {
  id: string;
  startedAt?: string;
  /** The first line of the person's message. */
  title: string;
  /** How many have taken part. */
  chats: number;
}

/** A `message` starts a turn, a `steer` joins one, and an `ending` ends the turn that `sender` started. */
export interface TaskEvent {
  kind: "message" | "steer" | "queued" | "ending";
  /** Absent while it is queued. */
  at?: string;
  sender: { kind: Sender["kind"]; chat?: string };
  /** The chat that got the message, or whose turn ended. */
  chat: string;
  /** The start of the message. For an ending, of the error or else the agent's last words. */
  text: string;
  /** Of an ending. */
  phase?: ChatPhase;
}

export interface AgentStatus {
  provider: string;
  displayName: string;
  state: "ready" | "signedOut" | "notInstalled" | "failed" | "unchecked";
  /** For a state other than `ready`: one line that says what to do. */
  problem?: string;
}

/** An agent whose runtime the host can fetch. */
export interface InstallableAgent {
  provider: string;
  displayName: string;
  /** Roughly, once installed. */
  megabytes: number;
}

export interface HostStatus {
  version: string;
  pid: number;
  url: string;
  dataFolder: string;
  startedAt: string;
  sessions: number;
  runningTurns: number;
  /** The names, never the values, of the runtimes' variables that the host was started with. */
  environment: string[];
  /** Absent while all is well. */
  problem?: HostProblem;
  /** Absent from a host that reads them only as it starts. */
  settings?: SettingsStatus;
}

export interface SettingsStatus {
  /** What is wrong with the file. The host goes on with the last settings that were right. */
  mistake?: string;
  /** The environment variables that it names, and that the host was started without. */
  unset?: string[];
}
