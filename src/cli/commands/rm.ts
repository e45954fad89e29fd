import { Meta, type ResultOf } from "../../client/index.ts";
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
      report(`chat ${shortId(channel)}`, await client.request("disposeChat", { channel }));
    }
    for (const channel of sessions) {
      report(`session ${shortId(channel)}`, await client.request("disposeSession", { channel }));
    }
  });
}

function report(what: string, result: ResultOf<"disposeSession">): void {
  print(`Deleted ${what}.`);
  const savedWork = result?._meta[Meta.savedWork];
  if (savedWork) print(savedWork);
}
