import { Meta, type ResultOf } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { print, printJson } from "../output.ts";

interface Deleted {
  kind: "session" | "chat";
  uri: string;
  savedWork?: string;
}

export function main(options: HostOptions & { json?: boolean }, targets: string[]): Promise<void> {
  return withHost(options, async (client) => {
    // All are resolved first, so that a mistyped one deletes nothing.
    const found = await Promise.all(targets.map((target) => client.request("x-hostler/resolveTarget", { target })));
    const sessions = new Set(found.filter(({ isDefaultChat }) => isDefaultChat).map(({ session }) => session));
    const peerChats = new Set(found.filter(({ session }) => !sessions.has(session)).map(({ chat }) => chat));
    const deleted: Deleted[] = [];
    const report = (kind: Deleted["kind"], uri: string, result: ResultOf<"disposeSession">) => {
      const savedWork = result?._meta[Meta.savedWork];
      deleted.push({ kind, uri, savedWork });
      if (!options.json) print([`Deleted ${kind} ${shortId(uri)}.`, savedWork].filter(Boolean).join("\n"));
    };
    for (const channel of peerChats) report("chat", channel, await client.request("disposeChat", { channel }));
    for (const channel of sessions) report("session", channel, await client.request("disposeSession", { channel }));
    if (options.json) printJson(deleted);
  });
}
