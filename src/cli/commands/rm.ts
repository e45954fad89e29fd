import { type HostOptions, withHost } from "../connection.ts";
import { shortId } from "../format.ts";
import { print } from "../output.ts";

export function main(options: HostOptions, targets: string[]): Promise<void> {
  return withHost(options, async (client) => {
    // All are resolved first, so that a mistyped one deletes nothing.
    const found = await Promise.all(targets.map((target) => client.request("x-hostler/resolveTarget", { target })));
    const sessions = new Set(found.filter(({ isDefaultChat }) => isDefaultChat).map(({ session }) => session));
    const peerChats = new Set(found.filter(({ session }) => !sessions.has(session)).map(({ chat }) => chat));
    for (const channel of peerChats) {
      await client.request("disposeChat", { channel });
      print(`Deleted chat ${shortId(channel)}.`);
    }
    for (const channel of sessions) {
      await client.request("disposeSession", { channel });
      print(`Deleted session ${shortId(channel)}.`);
    }
  });
}
