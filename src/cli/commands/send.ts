import { type ChatState, queueMessage, taskOf } from "../../client/index.ts";
import { NOT_SENT } from "../../protocol/machines.ts";
import { withHost } from "../connection.ts";
import { catchInterrupt, follow, type FollowOptions, RECENT_TURNS } from "../follow.ts";
import { type MessageOptions, readMessage } from "../message.ts";
import { note, print, printJson } from "../output.ts";
import { warnOfSettingsMistake } from "../settings-mistake.ts";

interface Options extends FollowOptions, MessageOptions {
  steer?: boolean;
  wait?: boolean;
}

export async function main(options: Options, target: string, words: string[]): Promise<number | void> {
  const message = await readMessage(words, options);
  return withHost(options, async (client) => {
    await warnOfSettingsMistake(client);
    const { session, chat: uri } = await client.request("x-hostler/resolveTarget", { target });
    const chat = await client.subscribe("chat", uri, RECENT_TURNS);
    // Only the echo names the message's task, since the message may leave the queue at once.
    const tasks = new Map<string, string | undefined>();
    chat.onAction((action) => action.type === "chat/pendingMessageSet" && tasks.set(action.id, taskOf(action)));

    const running = chat.state.activeTurn;
    const steered = options.steer ? running : undefined;
    const interrupt = options.wait ? catchInterrupt() : undefined;
    const id = await queueMessage(client, uri, message, steered ? "steering" : "queued");
    // A message has no task while it waits here for another machine.
    const isWaiting = ({ queuedMessages }: ChatState) =>
      queuedMessages?.some((each) => each.id === id && !taskOf(each));
    if (isWaiting(chat.state)) {
      const report = `It waits here, since ${chat.state.activity}.`;
      if (!options.wait) return options.json ? printJson({ session, chat: uri, delivery: "waiting" }) : print(report);
      note(report, "dim");
      await chat.until((state) => !isWaiting(state) || state.activity?.startsWith(NOT_SENT), { signal: interrupt });
      if (isWaiting(chat.state)) throw new Error(chat.state.activity);
    }
    const task =
      (steered ? taskOf(steered) : tasks.get(id)) ?? (await client.request("x-hostler/task", { target: uri })).id;

    const delivery = steered ? "steering" : running ? "queued" : "sent";
    if (options.wait) {
      if (running) note(REPORTS[delivery], "dim");
      return follow(client, { chat, task, interrupt }, options);
    }
    if (options.json) printJson({ session, chat: uri, task, delivery });
    else print(REPORTS[delivery]);
  });
}

const REPORTS = { sent: "Sent.", queued: "Queued behind the running turn.", steering: "Sent to the running turn." };
