import { cancelTurn, counted } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { presentState } from "../needs.ts";
import { printResult } from "../output.ts";

export function main(options: HostOptions & { tree?: boolean; json?: boolean }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    if (options.tree) {
      const task = await client.request("x-hostler/stopTask", { target });
      return printResult(options, task, `Stopped the task, of ${counted(task.chats.length, "chat")}.`);
    }
    const { session, chat } = await client.request("x-hostler/resolveTarget", { target });
    await presentState(client, session);
    const { activeTurn, queuedMessages = [] } = (await client.subscribe("chat", chat, { view: { turns: 1 } })).state;
    if (!activeTurn) {
      return printResult(
        options,
        { chat, cancelled: false },
        `No turn is running in ${target}. To stop the work that it delegated, add --tree.`,
      );
    }
    await cancelTurn(client, chat, activeTurn);
    const held =
      queuedMessages.length > 0
        ? ` Its queue of ${counted(queuedMessages.length, "message")} runs when you next send to it, or resume it.`
        : "";
    printResult(options, { chat, cancelled: true }, `Cancelled the turn.${held}`);
  });
}
