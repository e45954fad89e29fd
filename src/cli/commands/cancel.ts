import { cancelTurn } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { counted } from "../format.ts";
import { print } from "../output.ts";

export function main(options: HostOptions & { tree?: boolean }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    if (options.tree) {
      const task = await client.request("x-hostler/stopTask", { target });
      return print(`Stopped the task, of ${counted(task.chats.length, "chat")}.`);
    }
    const { chat } = await client.request("x-hostler/resolveTarget", { target });
    const { activeTurn } = (await client.subscribe("chat", chat, { view: { turns: 1 } })).state;
    if (!activeTurn) return print(`No turn is running in ${target}. To stop the work that it delegated, add --tree.`);
    await cancelTurn(client, chat, activeTurn);
    print("Cancelled the turn.");
  });
}
