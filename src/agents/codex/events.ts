import { BROKE_OFF } from "../../protocol/turns.ts";
import type { AgentEvent, ContentEvent, ToolUse } from "../events.ts";
import { failureOf } from "./failures.ts";
import { outcomeOf, useOfItem } from "./tool-use.ts";
import type { Item, Notification, TokenCounts, ToolItem, Turn } from "./wire.ts";

/** A call of one of Codex's own tools that has not ended. */
export interface OpenCall {
  use: ToolUse;
  phase: "announced" | "running" | "background";
  permitted: boolean;
}

/** The chat's own thread, or a subagent's. */
export interface Thread {
  readonly id: string;
  readonly calls: Map<string, OpenCall>;
  /** Set while a turn runs. */
  turnId?: string;
  /** For a subagent. `runId` is set from `subagentStarted` to `subagentEnded`. */
  subagent?: { title: string; runId?: string };
  /** The latest item whose text has been shown, since its completion repeats that text. */
  shownItemId?: string;
  /** The turn in which a message has had deltas, and has yet to complete. */
  midTextIn?: string;
  /** The running total at the last usage report. */
  totalTokens?: number;
  modelHasReplied?: boolean;
}

/** Turns the notifications of one chat's threads into events. */
export class EventTranslator {
  readonly threads = new Map<string, Thread>();
  readonly #cwd: string;
  readonly #signInCure: string;

  constructor(cwd: string, signInCure: string) {
    this.#cwd = cwd;
    this.#signInCure = signInCure;
  }

  addThread(id: string, subagent?: Thread["subagent"]): Thread {
    const thread: Thread = { id, calls: new Map(), subagent };
    this.threads.set(id, thread);
    return thread;
  }

  /** For when Codex has unloaded them all, which ends whatever they had running. */
  forgetThreads(): AgentEvent[] {
    const threads = [...this.threads.values()];
    this.threads.clear();
    return threads.flatMap(({ calls, subagent }) => [
      ...[...calls.keys()].map((id): AgentEvent => ({ type: "backgroundEnded", id })),
      ...(subagent?.runId ? [{ type: "subagentEnded" as const, id: subagent.runId, ok: false }] : []),
    ]);
  }

  translate(notification: Notification): AgentEvent[] {
    const thread = this.threads.get(notification.params.threadId);
    if (!thread || isFromEarlierTurn(thread, notification)) return [];
    const { method, params } = notification;
    switch (method) {
      case "item/agentMessage/delta":
        thread.shownItemId = params.itemId;
        thread.midTextIn = thread.turnId;
        return words(thread, "text", params.delta, params.itemId);
      case "item/reasoning/summaryTextDelta":
        thread.shownItemId = params.itemId;
        return words(thread, "reasoning", params.delta, `${params.itemId}:${params.summaryIndex}`);
      case "item/reasoning/textDelta":
        thread.shownItemId = params.itemId;
        return words(thread, "reasoning", params.delta, params.itemId);
      case "item/started":
        return this.#itemStarted(thread, params.item);
      case "item/completed":
        return this.#itemCompleted(thread, params.item);
      case "turn/started":
        return turnStarted(thread, params.turn);
      case "turn/completed":
        return [...settleCalls(thread, params.turn), ...this.#turnEnded(thread, params.turn)];
      case "thread/tokenUsage/updated":
        return usage(thread, params.tokenUsage);
      case "mcpServer/startupStatus/updated":
        return params.error ? [within(thread, { type: "notice", text: params.error })] : [];
      case "error":
        // An error that is final comes again in `turn/completed`.
        if (!params.willRetry || thread.subagent) return [];
        return [...brokenText(thread), { type: "retrying", reason: failureOf(params.error, this.#signInCure).message }];
      default:
        return [];
    }
  }

  #itemStarted(thread: Thread, item: Item): AgentEvent[] {
    if (item.type !== "userMessage" && item.type !== "contextCompaction") thread.modelHasReplied = true;
    if (!isTool(item)) return [];
    // The hook's account is kept, since it has a command as the model wrote it, without the shell around it.
    const announced = thread.calls.get(item.id);
    const use = announced?.use ?? { ...useOfItem(item, this.#cwd), subagentId: thread.subagent?.runId };
    thread.calls.set(item.id, { use, phase: "running", permitted: announced?.permitted ?? false });
    return [within(thread, { type: "toolStarted", use })];
  }

  #itemCompleted(thread: Thread, item: Item): AgentEvent[] {
    if (isTool(item)) {
      const call = thread.calls.get(item.id);
      thread.calls.delete(item.id);
      if (call?.phase === "background") return [{ type: "backgroundEnded", id: item.id }];
      return call ? [within(thread, { type: "toolEnded", id: item.id, ...outcomeOf(item) })] : [];
    }
    const shown = thread.shownItemId === item.id;
    if (item.type === "agentMessage" || item.type === "reasoning") thread.shownItemId = item.id;
    switch (item.type) {
      case "agentMessage":
        thread.midTextIn = undefined;
        return shown ? [] : words(thread, "text", item.text, item.id);
      case "reasoning":
        return shown ? [] : words(thread, "reasoning", item.summary.join("\n\n"), item.id);
      case "contextCompaction":
        return [within(thread, { type: "notice", text: "Codex has summarised the conversation so far." })];
      case "collabAgentToolCall":
        return item.receiverThreadIds.flatMap((id) => this.#adopt(thread, item.id, id, "Subagent", item.prompt ?? ""));
      case "subAgentActivity":
        // Its prompt is encrypted, for the model's eyes only.
        return this.#adopt(thread, item.id, item.agentThreadId, item.agentPath.replace(/^.*\//, ""), "");
      default:
        return [];
    }
  }

  /** Follows a subagent from its first mention. One from before a resume is announced when it next runs. */
  #adopt(parent: Thread, id: string, threadId: string, title: string, prompt: string): AgentEvent[] {
    if (this.threads.has(threadId)) return [];
    this.addThread(threadId, { title, runId: id });
    const use: ToolUse = { id, name: "spawn_agent", title, input: { prompt }, effect: { kind: "read" } };
    return [
      within(parent, { type: "toolStarted", use }),
      { type: "subagentStarted", id, title, prompt },
      within(parent, { type: "toolEnded", id, ok: true, output: "Started." }),
    ];
  }

  #turnEnded(thread: Thread, { id, status, error }: Turn): AgentEvent[] {
    thread.turnId = undefined;
    if (!thread.subagent) {
      const failure =
        status === "failed" ? failureOf(error ?? { message: "Codex gave no reason." }, this.#signInCure) : undefined;
      return [{ type: "turnEnded", failure, checkpoint: id, eventId: `${id}:ended` }];
    }
    const { runId } = thread.subagent;
    thread.subagent.runId = undefined;
    return runId ? [{ type: "subagentEnded", id: runId, ok: status === "completed" }] : [];
  }
}

const TOOL_TYPES = new Set(["commandExecution", "fileChange", "mcpToolCall", "webSearch", "imageView"]);

const isTool = (item: Item): item is ToolItem => TOOL_TYPES.has(item.type);

function isFromEarlierTurn(thread: Thread, { method, params }: Notification): boolean {
  const turnId = method === "turn/completed" ? params.turn.id : params.turnId;
  if (!thread.turnId || !turnId || turnId === thread.turnId) return false;
  // A background command does end in a later turn.
  return method !== "item/completed" || !thread.calls.has(params.item.id);
}

function within(thread: Thread, event: ContentEvent): ContentEvent {
  return thread.subagent ? { ...event, subagentId: thread.subagent.runId } : event;
}

function words(thread: Thread, type: "text" | "reasoning", text: string, blockId: string): AgentEvent[] {
  return typeof text === "string" && text ? [within(thread, { type, text, blockId })] : [];
}

function turnStarted(thread: Thread, { id }: Turn): AgentEvent[] {
  thread.turnId = id;
  if (!thread.subagent) return [{ type: "turnStarted", eventId: `${id}:started` }];
  if (thread.subagent.runId) return [];
  // Its parent has given it more to do.
  thread.subagent.runId = id;
  return [{ type: "subagentStarted", id, title: thread.subagent.title, prompt: "" }];
}

/** Codex does not say that a command has gone into the background: its item simply outlasts the turn. */
function settleCalls(thread: Thread, { status }: Turn): AgentEvent[] {
  const events: AgentEvent[] = [];
  for (const [id, call] of thread.calls) {
    if (call.phase === "background") continue;
    const { title, effect } = call.use;
    if (call.phase === "running" && call.use.name === "exec_command" && status !== "interrupted") {
      call.phase = "background";
      events.push(within(thread, { type: "toolEnded", id, ok: true, output: "Still running in the background." }), {
        type: "backgroundStarted",
        id,
        label: title,
        command: effect.kind === "command" ? effect.command : title,
      });
    } else {
      thread.calls.delete(id);
      // Such as a patch that did not apply, which never becomes an item.
      if (status === "completed" && effect.kind !== "read") {
        events.push(within(thread, { type: "toolEnded", id, ok: false, output: "Codex did not carry it out." }));
      }
    }
  }
  return events;
}

/** Codex repeats its last report at times, even one from before a resume or fork. Only a new total is new usage. */
function usage(thread: Thread, { total, last }: { total: TokenCounts; last: TokenCounts }): AgentEvent[] {
  const isNew = thread.totalTokens === undefined ? thread.modelHasReplied : total.totalTokens !== thread.totalTokens;
  thread.totalTokens = total.totalTokens;
  if (!isNew) return [];
  const { inputTokens, cachedInputTokens: cacheReadTokens, outputTokens } = last;
  return [{ type: "usage", inputTokens: inputTokens - cacheReadTokens, cacheReadTokens, outputTokens }];
}

function brokenText(thread: Thread): AgentEvent[] {
  const isMidText = thread.midTextIn !== undefined && thread.midTextIn === thread.turnId;
  thread.midTextIn = undefined;
  return isMidText ? [{ type: "notice", text: BROKE_OFF }] : [];
}
