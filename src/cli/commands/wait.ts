import { withHost } from "../connection.ts";
import { follow, type FollowOptions, RECENT_TURNS } from "../follow.ts";

export function main(options: FollowOptions, target: string): Promise<number> {
  return withHost(options, async (client) => {
    const { id, chats } = await client.request("x-hostler/task", { target });
    const [first] = chats;
    if (!first) throw new Error("All the chats of that task have been deleted.");
    return follow(client, { chat: await client.subscribe("chat", first.chat, RECENT_TURNS), task: id }, options);
  });
}
