import type { HostToolCall, HostToolResult } from "../../agents/agent.ts";
import { type ChatId, shortId, type TaskId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import { pauseIfSpent } from "../delegation/limits.ts";
import { getTask, updateTask } from "../delegation/tasks.ts";
import type { CallControls, Host, ToolCaller } from "../host.ts";
import { isArchived, markArchived } from "../labels.ts";
import { clip } from "../text.ts";
import { completeTurn, openTurn, runningTurn } from "../turns.ts";
import { callerWith } from "./admission.ts";

const DELETED = "The user has deleted this caller's session, so it can do no more.";

/** Agents that the host does not run. A caller's turn lasts while it has a call under way, and runs no model. */
export class OutsideCallers {
  readonly #host: Host;
  /** How many calls are under way, by the id of their turn. */
  readonly #calls = new Map<string, number>();

  constructor(host: Host) {
    this.#host = host;
  }

  identify(token: string): ToolCaller | undefined {
    const chat = callerWith(this.#host, token);
    const task = chat?.outside?.task;
    if (!chat || !task) return undefined;
    return {
      tools: this.#host.tools.definitions("outside"),
      callTool: (call, controls) => this.#call(chat.id, task, call, controls),
    };
  }

  /** Takes back a stop of its task. The counts stay as they were. */
  resume({ outside }: Chat): void {
    if (outside && getTask(this.#host, outside.task).state === "stopped") {
      updateTask(this.#host, outside.task, (task) => ({ ...task, state: "active" }));
    }
  }

  async #call(id: ChatId, task: TaskId, call: HostToolCall, controls?: CallControls): Promise<HostToolResult> {
    const host = this.#host;
    const refusal = this.#obstacle(id, task);
    if (refusal) return { ok: false, text: refusal };

    const turnId = this.#enter(id, task, call.name);
    const { ok, text } = await host.tools.call(id, call, controls);
    host.ledger.guarded(() => this.#leave(id, turnId));
    return { ok, text: [text, this.#obstacle(id, task) ?? this.#newsOfInbox(id)].filter(Boolean).join("\n") };
  }

  /** Why the caller may do nothing for now. Where a hosted chat would get no turn, it gets no call. */
  #obstacle(id: ChatId, taskId: TaskId): string | undefined {
    const host = this.#host;
    const chat = host.ledger.findChat(id);
    if (!chat) return DELETED;
    host.ledger.transact(() => pauseIfSpent(host, taskId));
    const { state, limitReached } = getTask(host, taskId);
    if (state === "paused") return limitReached?.message;
    if (state === "active" && !chat.held) return undefined;
    return `The user has stopped this caller. They can let it go on with \`hostler resume ${shortId(chat.sessionId)}\`.`;
  }

  #enter(id: ChatId, task: TaskId, tool: string): string {
    const host = this.#host;
    const chat = host.ledger.chat(id);
    // Lists hide an archived session, and this one may be about to need the person.
    if (isArchived(host, chat)) host.ledger.transact(() => markArchived(host, chat, false));
    if (!chat.state.activeTurn) {
      const message = { text: `Called ${clip(tool, 80)}.`, origin: { kind: "systemNotification" as const } };
      host.ledger.transact(() =>
        openTurn(host, id, { message, sender: { kind: "runtime" }, cause: { task, path: [id] } }),
      );
    }
    const turnId = runningTurn(host.ledger.chat(id)).turn.id;
    this.#calls.set(turnId, (this.#calls.get(turnId) ?? 0) + 1);
    return turnId;
  }

  #leave(id: ChatId, turnId: string): void {
    const left = (this.#calls.get(turnId) ?? 1) - 1;
    if (left > 0) return void this.#calls.set(turnId, left);
    this.#calls.delete(turnId);
    if (this.#host.ledger.findChat(id)?.state.activeTurn?.id === turnId) completeTurn(this.#host, id);
  }

  /** Nothing can start a turn of its model, so every result says what waits. */
  #newsOfInbox(id: ChatId): string | undefined {
    const { queuedMessages = [], steeringMessage } = this.#host.ledger.chat(id).state;
    const count = queuedMessages.length + (steeringMessage ? 1 : 0);
    return count > 0 ? `Unread messages and notices: ${count}. Call read_messages for them.` : undefined;
  }
}
