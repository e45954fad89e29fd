import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { ConversationContext, PermissionDecision } from "../agent.ts";
import type { ToolUse } from "../events.ts";
import { isHostTool, outputOf, toolUseOf } from "./tool-use.ts";

export type ToolCallContext = Pick<ConversationContext, "tools" | "emit" | "isFreeRead" | "requestPermission">;

type TrackedCall =
  | { stage: "pending" | "started"; call: ToolCallUpdate }
  /** The host shows and confirms its own tools. */
  | { stage: "host" }
  | { stage: "ended" };

/** The tool calls of one turn. ACP describes each a piece at a time, and the host wants one start and one end. */
export class ToolCalls {
  readonly #calls = new Map<string, TrackedCall>();
  readonly #context: ToolCallContext;
  readonly #subagentId: string | undefined;

  constructor(context: ToolCallContext, subagentId?: string) {
    this.#context = context;
    this.#subagentId = subagentId;
  }

  update(piece: ToolCallUpdate): void {
    const tracked = this.#merge(piece);
    // A pending call's input may still be streaming in.
    if (!("call" in tracked) || (tracked.call.status ?? "pending") === "pending") return;

    const { call } = tracked;
    const subagentId = this.#subagentId;
    if (tracked.stage === "pending") this.#context.emit({ type: "toolStarted", use: this.#useOf(call), subagentId });
    tracked.stage = "started";
    if (call.status === "in_progress") return;

    const id = call.toolCallId;
    this.#calls.set(id, { stage: "ended" });
    this.#context.emit({ type: "toolEnded", id, ok: call.status === "completed", output: outputOf(call), subagentId });
  }

  async ask(piece: ToolCallUpdate): Promise<PermissionDecision> {
    const tracked = this.#merge(piece);
    if (tracked.stage === "host") return { allowed: true };
    if (tracked.stage === "ended") return { allowed: false, reason: "The call has already ended." };
    return this.#context.requestPermission(this.#useOf(tracked.call));
  }

  #merge(piece: ToolCallUpdate): TrackedCall {
    const known = this.#calls.get(piece.toolCallId);
    if (known && !("call" in known)) return known;

    const earlier = known?.call;
    const call: ToolCallUpdate = {
      toolCallId: piece.toolCallId,
      // An agent that sends no name often has it as the first title.
      name: piece.name ?? earlier?.name ?? (earlier ? undefined : piece.title?.match(/^[\w.-]+$/)?.[0]),
      title: piece.title ?? earlier?.title,
      kind: piece.kind ?? earlier?.kind,
      status: piece.status ?? earlier?.status,
      content: piece.content ?? earlier?.content,
      locations: piece.locations ?? earlier?.locations,
      rawInput: piece.rawInput ?? earlier?.rawInput,
      rawOutput: piece.rawOutput ?? earlier?.rawOutput,
    };
    const tracked: TrackedCall =
      !known && isHostTool(call, this.#context.tools) ? { stage: "host" } : { stage: known?.stage ?? "pending", call };
    this.#calls.set(call.toolCallId, tracked);
    return tracked;
  }

  #useOf(call: ToolCallUpdate): ToolUse {
    return { ...toolUseOf(call), subagentId: this.#subagentId };
  }
}
