// The tasks that a chat has been in since a person attached, for as long as each goes on.
import {
  type ChatState,
  type Client,
  isOver,
  ProtocolError,
  type TaskInfo,
  taskOf,
  turnsOf,
} from "../../client/index.ts";

export class OpenTasks {
  readonly #client: Client;
  readonly #onChange: () => void;
  readonly #ids = new Set<string>();

  constructor(client: Client, chat: ChatState, onChange: () => void) {
    this.#client = client;
    this.#onChange = onChange;
    for (const turn of turnsOf(chat)) this.add(taskOf(turn));
    client.onNotification("x-hostler/taskChanged", ({ task }) => this.#ids.has(task) && onChange());
  }

  add(id: string | undefined): void {
    if (id === undefined || this.#ids.has(id)) return;
    this.#ids.add(id);
    this.#onChange();
  }

  /** Each as it is now. One that is over is returned for the last time. */
  async read(): Promise<TaskInfo[]> {
    const tasks = await Promise.all([...this.#ids].map((id) => this.#readOne(id)));
    return tasks.flatMap((task) => task ?? []);
  }

  async #readOne(id: string): Promise<TaskInfo | undefined> {
    const task = await this.#client.request("x-hostler/task", { target: id }).catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) throw error; // else its sessions have been deleted
    });
    if (!task || isOver(task)) this.#ids.delete(id);
    return task ?? undefined;
  }
}
