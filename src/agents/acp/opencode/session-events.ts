import { textField } from "../../../protocol/json.ts";
import { BROKE_OFF } from "../../../protocol/turns.ts";
import type { PermissionDecision } from "../../agent.ts";
import { ToolCalls, type ToolCallContext } from "../tool-calls.ts";
import { callOfPart, callOfRequest, usageOfStep } from "./events.ts";
import type { OpenCodeEvent, PermissionRequest, ToolPart } from "./events.ts";
import { HARMLESS, READING } from "./permissions.ts";
import { type Folders, Reads } from "./reads.ts";
import { ShellLines } from "./shell-gate.ts";

/** Answers one of OpenCode's permission requests. It must not reject. */
type Reply = (requestId: string, decision: PermissionDecision) => Promise<void>;

interface Subagent {
  /** That of the `task` call that started it. */
  id: string;
  toolCalls: ToolCalls;
  reasoningParts: Set<string>;
}

/** Reports what OpenCode leaves out of ACP: retries, the usage of each model request, and all that subagents do. */
export class SessionEvents {
  failedStatus: number | undefined;
  readonly shellLines: ShellLines;
  readonly reads: Reads;
  /** By session id. */
  readonly #subagents = new Map<string, Subagent>();
  readonly #sessionId: string;
  readonly #context: ToolCallContext;
  readonly #reply: Reply;
  /** The session's own reply has had deltas since its status last changed, which it does for each request. */
  #isMidReply = false;

  constructor(sessionId: string, context: ToolCallContext, folders: Folders, reply: Reply) {
    this.#sessionId = sessionId;
    this.#context = context;
    this.#reply = reply;
    this.shellLines = new ShellLines(context);
    this.reads = new Reads(context, folders);
  }

  receive({ type, properties }: OpenCodeEvent): void {
    const isOwn = properties.sessionID === this.#sessionId;
    const subagent = this.#subagents.get(properties.sessionID);
    switch (type) {
      case "session.status": {
        const { status } = properties;
        if (isOwn) this.failedStatus = undefined;
        if (isOwn && this.#isMidReply && status.type === "retry") {
          this.#context.emit({ type: "notice", text: BROKE_OFF });
        }
        if (isOwn) this.#isMidReply = false;
        if (status.type !== "retry") return;
        const delayMs = Math.max(0, status.next - Date.now());
        return this.#context.emit({ type: "retrying", reason: status.message, delayMs });
      }
      case "session.error":
        if (isOwn) this.failedStatus = properties.error.data.statusCode;
        return;
      case "permission.asked":
        this.#noteAskedLine(properties);
        if (READING.includes(properties.permission)) return this.#answerRead(properties, isOwn, subagent);
        // The session's other requests arrive over ACP.
        if (!isOwn) void this.#decide(properties, subagent).then((decision) => this.#reply(properties.id, decision));
        return;
      case "message.part.delta": {
        if (isOwn) this.#isMidReply = true;
        if (!subagent) return;
        const { partID: blockId, delta: text } = properties;
        const kind = subagent.reasoningParts.has(blockId) ? "reasoning" : "text";
        return this.#context.emit({ type: kind, text, blockId, subagentId: subagent.id });
      }
      case "message.part.updated": {
        const { part } = properties;
        if (part.type === "step-finish") this.#context.emit({ type: "usage", eventId: part.id, ...usageOfStep(part) });
        else if (part.type === "reasoning") subagent?.reasoningParts.add(part.id);
        else {
          subagent?.toolCalls.update(callOfPart(part));
          if (part.tool === "bash") this.#trackLine(part, subagent);
          if (part.tool === "task") this.#trackSubagent(part);
        }
      }
    }
  }

  #answerRead(request: PermissionRequest, isOwn: boolean, subagent: Subagent | undefined): void {
    const answered = this.reads.decide(request, subagent?.id).then(async (decision) => {
      await this.#reply(request.id, decision);
      return decision;
    });
    if (isOwn) this.reads.keep(request, answered);
  }

  async #decide(request: PermissionRequest, subagent: Subagent | undefined): Promise<PermissionDecision> {
    if (HARMLESS.includes(request.permission)) return { allowed: true };
    return subagent?.toolCalls.ask(callOfRequest(request)) ?? { allowed: false, reason: "The task has ended." };
  }

  #noteAskedLine({ permission, tool, metadata: { command } }: PermissionRequest): void {
    if (permission === "bash" && tool && typeof command === "string") {
      this.shellLines.note(tool.callID, { line: command, isAsked: true });
    }
  }

  #trackLine({ callID, state: { status, input } }: ToolPart, subagent: Subagent | undefined): void {
    if (status === "completed" || status === "error") this.shellLines.forget(callID);
    else if (typeof input.command === "string") {
      this.shellLines.note(callID, { line: input.command, subagentId: subagent?.id });
    }
  }

  #trackSubagent({ callID: id, state }: ToolPart): void {
    if (state.status === "running") {
      const sessionId = state.metadata?.sessionId;
      if (sessionId === undefined || this.#subagents.has(sessionId)) return;
      this.#subagents.set(sessionId, { id, toolCalls: new ToolCalls(this.#context, id), reasoningParts: new Set() });
      const title = textField(state.input, "description") || "Subagent";
      this.#context.emit({ type: "subagentStarted", id, title, prompt: textField(state.input, "prompt") });
      return;
    }
    for (const [sessionId, subagent] of this.#subagents) {
      if (subagent.id !== id) continue;
      this.#subagents.delete(sessionId);
      this.#context.emit({ type: "subagentEnded", id, ok: state.status === "completed" });
    }
  }
}
