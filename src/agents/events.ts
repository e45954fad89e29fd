// The neutral events that every adapter turns its runtime's output into.
import type { TextEdit } from "../protocol/extensions.ts";

export type AgentEvent = {
  /** The runtime's id for the event, where it has one. The host drops a repeat. */
  eventId?: string;
} & (ContentEvent | ConversationEvent);

/** Part of a reply. */
export type ContentEvent = {
  /** Set when it comes from a subagent announced by `subagentStarted`. */
  subagentId?: string;
} & (
  | {
      type: "text" | "reasoning";
      text: string;
      /** A new value starts a new paragraph of the reply. */
      blockId?: string;
    }
  | { type: "toolStarted"; use: ToolUse }
  | { type: "toolEnded"; id: string; ok: boolean; output: string }
  /**
   * Something that the runtime, not the model, has to say. `BROKE_OFF` takes the text before it out of the result, and
   * `CLEARED` takes the chat so far out of any retelling.
   */
  | { type: "notice"; text: string }
);

export type ConversationEvent =
  /** The conversation now exists in the runtime, and `handle` reopens it. */
  | { type: "handle"; handle: string }
  /** Needed only for a turn that nobody sent; ignored while one runs. */
  | { type: "turnStarted" }
  /** `checkpoint` marks this point for a later fork. */
  | { type: "turnEnded"; failure?: AgentFailure; checkpoint?: string }
  | ({ type: "usage" } & UsageIncrement)
  /** The runtime is waiting to try the model again. */
  | { type: "retrying"; reason: string; delayMs?: number }
  /** `id` is that of the tool call that started it, if there was one. */
  | { type: "subagentStarted"; id: string; title: string; prompt: string }
  | { type: "subagentEnded"; id: string; ok: boolean }
  /** A command that goes on after its tool call has returned. */
  | { type: "backgroundStarted"; id: string; label: string; command: string }
  | { type: "backgroundEnded"; id: string }
  /** `listLoaded` would now give another answer. */
  | { type: "loadedChanged" }
  /** The runtime is gone. Not sent after `close`, or after the host has aborted. */
  | { type: "exited"; failure: AgentFailure };

/** What was used since the last usage event. `inputTokens` leaves out those read from a cache. */
export interface UsageIncrement {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  /** Absent when unknown, never a stand-in zero. */
  costUsd?: number;
  model?: string;
}

/** One call of a runtime's own tool. */
export interface ToolUse {
  id: string;
  name: string;
  /** A few plain words for a person, such as "Edit src/app.ts". */
  title: string;
  input: unknown;
  effect: ToolEffect;
  /** For a person to see as a diff. */
  edits?: TextEdit[];
  subagentId?: string;
}

/** What a tool call would do, which is all that a permission level looks at. */
export type ToolEffect =
  | ReadEffect
  /** Paths are absolute, or relative to the chat's folder. */
  | { kind: "write"; paths: string[] }
  | { kind: "command"; command: string }
  | { kind: "network" }
  | { kind: "other" };

/**
 * Also anything else that changes nothing outside the runtime, such as a plan or a to-do list. Paths are absolute,
 * relative to the chat's folder, or start with `~`.
 */
export interface ReadEffect {
  kind: "read";
  /** The files that it reads, and the folders in which it lists names. */
  paths?: string[];
  /** It looks into every file at or under these. */
  searched?: string[];
}

export interface AgentFailure {
  kind:
    | "notInstalled"
    | "signedOut"
    | "rateLimited"
    /** The runtime no longer has the conversation. The host opens it again, and retells it if that fails too. */
    | "forgotten"
    | "crashed"
    | "failed";
  /** Names the cause and, where there is one, the cure. */
  message: string;
  /** For `rateLimited`: when the limit resets, if the runtime says. */
  resetsAtMs?: number;
}
