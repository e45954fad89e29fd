// Claude's output as the host's events.
import { fieldsOf } from "../../protocol/json.ts";
import { BROKE_OFF, CLEARED } from "../../protocol/turns.ts";
import type { AgentEvent, AgentFailure, ToolUse } from "../events.ts";
import { refusedCredential } from "./failures.ts";
import { type Message, type MessageOf, messageSchema, type SystemMessageOf } from "./messages.ts";
import type { Tasks } from "./tasks.ts";
import { describeTool } from "./tool-use.ts";
import type { TurnTracker } from "./turn.ts";
import type { UsageMeter } from "./usage.ts";

const CREDENTIAL_ERRORS = new Set(["authentication_failed", "cloud_credential_error"]);

export interface TranslatorParts {
  cwd: string;
  /** The configured transport in use, if there is one. */
  transport?: string;
  /** The tools that the host shows by itself. */
  hiddenTools: Set<string>;
  turn: TurnTracker;
  tasks: Tasks;
  usage: UsageMeter;
  /** Asks for the run in progress to be interrupted. */
  interrupt(): void;
  /** Asks for the usage so far. Claude volunteers it only when a run ends, too late for a cap to stop a loop of tools. */
  reportUsage(): void;
}

export class Translator {
  /** As Claude last reported it. */
  isIdle = true;
  readonly #parts: TranslatorParts;
  readonly #openTools = new Map<string, ToolUse>();
  #sessionId?: string;
  /** The reply whose text has come as deltas. */
  #streamedId?: string;
  /** A block has had deltas, and has yet to come whole. */
  #isMidBlock = false;
  /** Why the latest request of this run failed. */
  #requestError?: string;
  /** Claude reports a limit only when it changes, so this outlasts a run. */
  #limitResetsAtMs?: number;

  constructor(parts: TranslatorParts) {
    this.#parts = parts;
  }

  translate(output: unknown): AgentEvent[] {
    const fields = fieldsOf(output);
    if (fields.type === "stream_event") return this.#streamEvent(fields);
    const message = messageSchema.safeParse(output).data;
    if (!message) return [];
    const events = this.#message(message);
    if (message.uuid === undefined) return events;
    return events.map((event, index) => ({ ...event, eventId: `${message.uuid}:${index}` }));
  }

  /** Runs for every delta, so it does without a schema. A subagent's text is taken from its whole messages. */
  #streamEvent({ event, uuid, parent_tool_use_id: parentId }: Record<string, unknown>): AgentEvent[] {
    if (parentId) return [];
    const { type, message, delta, index } = fieldsOf(event);
    if (type === "message_start") {
      const { id } = fieldsOf(message);
      const events = this.#replyBegins(id);
      this.#streamedId = typeof id === "string" ? id : undefined;
      return events;
    }
    if (type === "message_delta" && fieldsOf(delta).stop_reason === "tool_use") this.#parts.reportUsage();
    if (type !== "content_block_delta" || typeof index !== "number") return [];
    const { text, thinking } = fieldsOf(delta);
    const content = text ?? thinking;
    if (typeof content !== "string" || content === "") return [];
    this.#isMidBlock = true;
    return [
      {
        type: content === text ? "text" : "reasoning",
        text: content,
        blockId: `${this.#streamedId}:${index}`,
        eventId: typeof uuid === "string" ? uuid : undefined,
      },
    ];
  }

  /** Claude does not say that it has dropped a broken stream. It just begins another reply, streamed or not. */
  #replyBegins(id: unknown): AgentEvent[] {
    const brokeOff = this.#isMidBlock && id !== this.#streamedId;
    this.#isMidBlock = false;
    return brokeOff ? [{ type: "notice", text: BROKE_OFF }] : [];
  }

  #message(message: Message): AgentEvent[] {
    switch (message.type) {
      case "assistant":
        return this.#assistant(message);
      case "user":
        return this.#toolResults(message);
      case "result":
        return this.#result(message);
      case "system":
        return this.#system(message);
      case "rate_limit_event": {
        const { status, resetsAt } = message.rate_limit_info;
        this.#limitResetsAtMs = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined;
        return [];
      }
      case "conversation_reset":
        this.#parts.usage.reset();
        this.#parts.turn.checkpoint = undefined;
        return [{ type: "notice", text: CLEARED }];
    }
  }

  #assistant(message: MessageOf<"assistant">): AgentEvent[] {
    const subagentId = this.#noteEntry(message);
    if (message.error) {
      if (!subagentId) this.#requestError = message.error;
      return [];
    }
    const wasStreamed = this.#streamedId !== undefined && message.message.id === this.#streamedId && !subagentId;
    const before = subagentId ? [] : this.#replyBegins(message.message.id);
    const content = message.message.content.flatMap((block, index): AgentEvent[] => {
      if (block.type === "tool_use") {
        if (this.#parts.hiddenTools.has(block.name)) return [];
        const use = describeTool({ id: block.id, name: block.name, input: block.input, subagentId }, this.#parts.cwd);
        this.#openTools.set(use.id, use);
        return [{ type: "toolStarted", use, subagentId }];
      }
      const text = block.type === "text" ? block.text : block.thinking;
      if (wasStreamed || text === "") return [];
      const type = block.type === "text" ? "text" : "reasoning";
      return [{ type, text, blockId: `${message.uuid}:${index}`, subagentId }];
    });
    return [...before, ...content];
  }

  #toolResults(message: MessageOf<"user">): AgentEvent[] {
    const subagentId = this.#noteEntry(message);
    if (subagentId) this.#parts.reportUsage();
    return message.message.content.flatMap(({ tool_use_id: id, is_error: failed, content: output }) =>
      this.#openTools.delete(id) ? { type: "toolEnded", id, ok: !failed, output, subagentId } : [],
    );
  }

  /** Returns the id of the subagent that the entry belongs to. Any other is a point to fork at. */
  #noteEntry({ uuid, parent_tool_use_id: parentId, agent_id }: MessageOf<"assistant" | "user">): string | undefined {
    if (!parentId && uuid) this.#parts.turn.checkpoint = uuid;
    // Only its task's id stays the same when a subagent is resumed by another call.
    return parentId ? (this.#parts.tasks.subagentIdOf(agent_id) ?? parentId) : undefined;
  }

  #result(message: MessageOf<"result">): AgentEvent[] {
    const { turn, tasks, usage } = this.#parts;
    turn.runEnded(this.#failureOf(message));
    turn.settle(message.user_message_uuids.concat(message.user_message_uuid ?? []));
    return [
      ...usage.advance(message.modelUsage),
      // A subagent can outlive the run that started it, and needs a turn in which to ask and to report.
      ...(tasks.hasSubagents ? [] : turn.endIfDone()),
    ];
  }

  #failureOf({ is_error, terminal_reason, result, errors }: MessageOf<"result">): AgentFailure | undefined {
    if (!is_error || terminal_reason?.startsWith("aborted_")) return undefined;
    const message = result || errors?.join("\n") || "Claude failed without saying why.";
    if (CREDENTIAL_ERRORS.has(this.#requestError ?? "")) return refusedCredential(this.#parts.transport, message);
    if (this.#requestError !== "rate_limit") return { kind: "failed", message };
    return { kind: "rateLimited", message, resetsAtMs: this.#limitResetsAtMs };
  }

  #system(message: MessageOf<"system">): AgentEvent[] {
    const { turn, tasks } = this.#parts;
    switch (message.subtype) {
      case "init":
        return this.#runStarted(message.session_id);
      case "session_state_changed":
        this.isIdle = message.state === "idle";
        // This ends a turn that was held open for a subagent, if no run follows to report on it.
        return this.isIdle ? turn.wentIdle() : [];
      case "api_retry":
        return this.#retry(message);
      case "task_started":
        return tasks.start(message, this.#openTools.get(message.tool_use_id ?? ""));
      case "task_updated":
        return message.patch.is_backgrounded ? tasks.moveToBackground(message.task_id) : [];
      case "task_notification":
        return tasks.end(message.task_id, message.status === "completed");
      case "background_tasks_changed":
        return tasks.keepOnly(message.tasks.map(({ task_id }) => task_id));
      case "commands_changed":
        return [{ type: "loadedChanged" }];
      case "status":
        if (message.compact_result !== "failed") return [];
        return [
          { type: "notice", text: `Claude could not compact the conversation. ${message.compact_error ?? ""}`.trim() },
        ];
      case "compact_boundary":
        return [{ type: "notice", text: "Claude has compacted the conversation." }];
      case "local_command_output":
      case "model_refusal_fallback":
        return [{ type: "notice", text: message.content }];
      case "informational":
        return message.level === "info" ? [] : [{ type: "notice", text: message.content }];
    }
  }

  #runStarted(sessionId: string): AgentEvent[] {
    const events = this.#parts.turn.runStarted();
    this.#requestError = undefined;
    this.#isMidBlock = false;
    // An interrupt reaches only the run that has already begun.
    if (this.#parts.turn.isStopping) this.#parts.interrupt();
    if (sessionId === this.#sessionId) return events;
    this.#sessionId = sessionId;
    return [...events, { type: "handle", handle: sessionId }];
  }

  #retry({ error, error_status: status, attempt, retry_delay_ms }: SystemMessageOf<"api_retry">): AgentEvent[] {
    if (!CREDENTIAL_ERRORS.has(error)) {
      const reason = status
        ? `The model answered ${status} (${error.replaceAll("_", " ")})`
        : "The model did not answer";
      return [{ type: "retrying", reason, delayMs: Math.round(retry_delay_ms) }];
    }
    // One retry may renew an expired token. Claude would then go on for minutes.
    if (attempt > 1) {
      this.#parts.turn.stop(refusedCredential(this.#parts.transport));
      this.#parts.interrupt();
    }
    return [];
  }
}
