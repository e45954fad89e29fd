import type { AgentEvent, ToolUse } from "../events.ts";
import type { SystemMessageOf } from "./messages.ts";

type Task =
  | { kind: "subagent"; subagentId: string }
  /** A slow command is a task too, and may move to the background later. */
  | { kind: "foreground" | "background"; label: string; command: string };

/** Claude's running subagents and commands, by task id. */
export class Tasks {
  readonly #running = new Map<string, Task>();
  /** Those on Claude's last list of background tasks. */
  #listed: string[] = [];

  get hasSubagents(): boolean {
    return [...this.#running.values()].some(({ kind }) => kind === "subagent");
  }

  subagentIdOf(taskId: string | undefined): string | undefined {
    const task = taskId === undefined ? undefined : this.#running.get(taskId);
    return task?.kind === "subagent" ? task.subagentId : undefined;
  }

  /** `use` is the tool call that started it. */
  start(message: SystemMessageOf<"task_started">, use: ToolUse | undefined): AgentEvent[] {
    const { task_id: taskId, description, prompt = "" } = message;
    if (message.ambient || this.#running.has(taskId)) return [];
    if (message.task_type === "local_agent" || message.task_type === "local_workflow") {
      const subagentId = message.tool_use_id ?? taskId;
      this.#running.set(taskId, { kind: "subagent", subagentId });
      return [{ type: "subagentStarted", id: subagentId, title: description, prompt }];
    }
    const command = use?.effect.kind === "command" ? use.effect.command : description;
    this.#running.set(taskId, { kind: "foreground", label: description, command });
    return message.is_backgrounded === false ? [] : this.moveToBackground(taskId);
  }

  moveToBackground(taskId: string): AgentEvent[] {
    const task = this.#running.get(taskId);
    if (task?.kind !== "foreground") return [];
    task.kind = "background";
    return [{ type: "backgroundStarted", id: taskId, label: task.label, command: task.command }];
  }

  /** A task that pauses, or whose process dies, leaves the list with no other word. A new one may not be on it yet. */
  keepOnly(listed: string[]): AgentEvent[] {
    const gone = this.#listed.filter((taskId) => !listed.includes(taskId));
    this.#listed = listed;
    return gone.flatMap((taskId) => this.end(taskId, false));
  }

  end(taskId: string, ok: boolean): AgentEvent[] {
    const task = this.#running.get(taskId);
    this.#running.delete(taskId);
    if (task?.kind === "subagent") return [{ type: "subagentEnded", id: task.subagentId, ok }];
    return task?.kind === "background" ? [{ type: "backgroundEnded", id: taskId }] : [];
  }
}
