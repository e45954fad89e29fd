import type { CopilotSession } from "@github/copilot-sdk";
import type { AgentEvent } from "../events.ts";

type Task = Awaited<ReturnType<CopilotSession["rpc"]["tasks"]["list"]>>["tasks"][number];

/** The runtime says only that its tasks have changed, so starts and ends are found by comparing lists. */
export class BackgroundCommands {
  #running = new Set<string>();

  get isEmpty(): boolean {
    return this.#running.size === 0;
  }

  update(tasks: Task[]): AgentEvent[] {
    const before = this.#running;
    const commands = tasks
      .filter((task) => task.type === "shell")
      .filter(({ status, executionMode }) => status === "running" && executionMode === "background");
    this.#running = new Set(commands.map(({ id }) => id));
    return [
      ...[...before].filter((id) => !this.#running.has(id)).map((id): AgentEvent => ({ type: "backgroundEnded", id })),
      ...commands
        .filter(({ id }) => !before.has(id))
        .map(({ id, description, command }): AgentEvent => ({
          type: "backgroundStarted",
          id,
          label: description,
          command,
        })),
    ];
  }
}
