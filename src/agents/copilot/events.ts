// Turns the runtime's session events into the host's.
import type {
  AssistantUsageData,
  ModelCallFailureData,
  SessionEvent,
  SessionEventPayload,
  ToolExecutionCompleteData,
} from "@github/copilot-sdk";
import { textField } from "../../protocol/json.ts";
import { BROKE_OFF } from "../../protocol/turns.ts";
import type { AgentEvent, AgentFailure, ToolUse } from "../events.ts";
import { noticeOf } from "./notices.ts";
import { QuotaWatch } from "./quotas.ts";
import { turnFailure } from "./failures.ts";
import { toolUse } from "./tool-use.ts";

/** Stored events of which one is the last that a turn adds to the model's history. */
const CHECKPOINT_EVENTS = new Set<SessionEvent["type"]>(["user.message", "assistant.turn_end", "abort"]);

/** The runtime sends it, but the SDK's types leave it out. */
const RETRY: string = "assistant.turn_retry";

interface Turn {
  /** Prompts that were sent and that the runtime has yet to take up. */
  waiting: Set<string>;
  failure?: AgentFailure;
  /** The main agent's text has had deltas, and has yet to come whole. */
  isMidText?: boolean;
}

/** Follows one session. */
export class EventTranslator {
  readonly #hostTools: ReadonlySet<string>;
  readonly #transport: string | undefined;
  readonly #calls = new Map<string, ToolUse>();
  /** The host knows a subagent by the call that started it, and the runtime by an id of its own. */
  readonly #subagents = new Map<string, string>();
  /** The messages and the reasoning that have come as deltas. */
  readonly #streamed = new Set<string>();
  readonly #quotas = new QuotaWatch();
  #turn: Turn | undefined;
  #checkpoint: string | undefined;

  constructor(hostTools: string[], transport: string | undefined) {
    this.#hostTools = new Set(hostTools);
    this.#transport = transport;
  }

  get isInTurn(): boolean {
    return this.#turn !== undefined;
  }

  /** Holds the turn open until the runtime has taken up the prompt with this `clientTurnId`. */
  expectPrompt(id: string): void {
    (this.#turn ??= { waiting: new Set() }).waiting.add(id);
  }

  /** For a prompt that never reached the runtime. */
  forgetPrompt(id: string): void {
    this.#turn?.waiting.delete(id);
  }

  /** For a turn whose end the runtime never reported. */
  forgetTurn(): void {
    this.#turn = undefined;
  }

  isShownByHost(toolName: string): boolean {
    return toolName === "ask_user" || this.#hostTools.has(toolName);
  }

  runningCall(id: string | undefined): ToolUse | undefined {
    return id === undefined ? undefined : this.#calls.get(id);
  }

  translate(event: SessionEvent): AgentEvent[] {
    if (!isText(event.id) || typeof event.data !== "object" || event.data === null) return [];
    const events = event.agentId ? [] : this.#ofTurn(event);
    const content = this.#ofContent(event);
    if (content) events.push({ ...content, eventId: event.id });
    const notice = noticeOf(event);
    const subagentId = event.agentId && this.#subagents.get(event.agentId);
    if (notice) events.push({ type: "notice", text: notice, subagentId, eventId: `${event.id}:notice` });
    return events;
  }

  /** Where the main agent's turns begin and end. */
  #ofTurn(event: SessionEvent): AgentEvent[] {
    if (CHECKPOINT_EVENTS.has(event.type)) this.#checkpoint = event.id;
    if (event.type === RETRY && this.#turn?.isMidText) {
      this.#turn.isMidText = false;
      return [{ type: "notice", text: BROKE_OFF }];
    }
    switch (event.type) {
      case "assistant.message_delta":
      case "assistant.message":
        if (this.#turn) this.#turn.isMidText = event.type === "assistant.message_delta";
        return [];
      // When background work finishes, the runtime fetches its result by a tool call and then calls the model.
      case "tool.execution_start":
      case "assistant.turn_start":
        if (this.#turn) return [];
        this.#turn = { waiting: new Set() };
        return [{ type: "turnStarted", eventId: `${event.id}:turn` }];
      case "user.message":
        // A failure before this was that of an earlier prompt.
        if (this.#turn?.waiting.delete(event.data.clientTurnId ?? "")) this.#turn.failure = undefined;
        return [];
      case "session.quota_observation":
        this.#quotas.observe(event.data);
        return [];
      case "session.error": {
        const resetsAtMs = event.data.errorType === "quota" ? this.#quotas.resetsAtMs : undefined;
        if (this.#turn) this.#turn.failure = { ...turnFailure(event.data, this.#transport), resetsAtMs };
        return [];
      }
      case "session.warning":
        // A hook has refused the prompt, so it will never be taken up.
        if (event.data.warningType === "policy_blocked") this.#turn?.waiting.clear();
        return [];
      // Unlike `session.idle`, this does not wait for background work.
      case "assistant.idle":
        return this.#endTurn(event);
      default:
        return [];
    }
  }

  #endTurn({ id, data }: SessionEventPayload<"assistant.idle">): AgentEvent[] {
    if (!this.#turn) return [];
    const { waiting, failure } = this.#turn;
    // An abort drops the waiting prompts, and a failure can come before its prompt is announced.
    if (waiting.size > 0 && !data.aborted && !failure) return [];
    this.#turn = undefined;
    if (data.aborted) this.#calls.clear();
    return [{ type: "turnEnded", eventId: id, failure, checkpoint: this.#checkpoint }];
  }

  #ofContent(event: SessionEvent): AgentEvent | undefined {
    const subagentId = event.agentId && this.#subagents.get(event.agentId);
    // The runtime also runs agents for its own housekeeping, whose words are no part of the reply.
    const isSilent = Boolean(event.agentId) && !subagentId;
    const words = (type: "text" | "reasoning", text: unknown, blockId: string): AgentEvent | undefined =>
      isText(text) && !isSilent ? { type, text, blockId, subagentId } : undefined;

    switch (event.type) {
      case "assistant.message_delta":
        this.#streamed.add(event.data.messageId);
        return words("text", event.data.deltaContent, event.data.messageId);
      case "assistant.message":
        if (this.#streamed.has(event.data.messageId)) return undefined;
        return words("text", event.data.content, event.data.messageId);
      case "assistant.reasoning_delta":
        this.#streamed.add(event.data.reasoningId);
        return words("reasoning", event.data.deltaContent, event.data.reasoningId);
      case "assistant.reasoning":
        if (this.#streamed.has(event.data.reasoningId)) return undefined;
        return words("reasoning", event.data.content, event.data.reasoningId);
      case "tool.execution_start": {
        const { toolCallId: id, toolName, arguments: input } = event.data;
        if (!isText(id) || !isText(toolName) || this.isShownByHost(toolName)) return undefined;
        const use = { ...toolUse(id, toolName, input), subagentId };
        this.#calls.set(id, use);
        return { type: "toolStarted", use, subagentId };
      }
      case "tool.execution_complete":
        return this.#calls.delete(event.data.toolCallId) ? toolEnded(event.data, subagentId) : undefined;
      case "subagent.started": {
        const { toolCallId: id, agentDescription, agentDisplayName } = event.data;
        if (!event.agentId || !isText(id)) return undefined;
        this.#subagents.set(event.agentId, id);
        const title = [agentDescription, agentDisplayName].find(isText) ?? "Subagent";
        return { type: "subagentStarted", id, title, prompt: textField(this.#calls.get(id)?.input, "prompt") };
      }
      case "subagent.completed":
        return subagentId ? { type: "subagentEnded", id: subagentId, ok: !event.data.cancelled } : undefined;
      case "subagent.failed":
        return subagentId ? { type: "subagentEnded", id: subagentId, ok: false } : undefined;
      case "assistant.usage":
        return usageOf(event.data);
      case "model.call_failure":
        return isSilent ? undefined : retryOf(event.data);
      case "session.idle":
        this.#streamed.clear();
        return undefined;
      default:
        return undefined;
    }
  }
}

function toolEnded(data: ToolExecutionCompleteData, subagentId: string | undefined): AgentEvent {
  const { toolCallId: id, success, result, error, shellExecution } = data;
  const output = [result?.content, error?.message].find(isText) ?? "";
  return { type: "toolEnded", id, ok: success === true && !shellExecution?.exitCode, output, subagentId };
}

/** The runtime's `cost` is a billing multiplier, not dollars. */
function usageOf(data: AssistantUsageData): AgentEvent {
  const cacheReadTokens = tokens(data.cacheReadTokens);
  return {
    type: "usage",
    inputTokens: Math.max(0, tokens(data.inputTokens) - cacheReadTokens),
    outputTokens: tokens(data.outputTokens),
    cacheReadTokens,
    model: isText(data.model) ? data.model : undefined,
  };
}

/** The runtime announces a retry only once its wait is over, and never says how long that is. */
function retryOf({ statusCode, failureKind }: ModelCallFailureData): AgentEvent | undefined {
  if (failureKind === "transport") return { type: "retrying", reason: "The model could not be reached" };
  if (statusCode === 429) return { type: "retrying", reason: "Rate limited (429)" };
  const isServerError = typeof statusCode === "number" && statusCode >= 500;
  return isServerError ? { type: "retrying", reason: `The model failed (${statusCode})` } : undefined;
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const tokens = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);
