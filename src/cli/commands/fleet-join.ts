import { resolve } from "node:path";
import { oneLine } from "../../client/harmless.ts";
import type { PermissionLevel } from "../../client/index.ts";
import { isLoopbackUrl } from "../../config/loopback.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { note, print, printJson } from "../output.ts";

interface Options extends HostOptions {
  name: string;
  creds?: string;
  ca?: string;
  offer?: string[];
  label?: string[];
  level?: PermissionLevel;
  json?: boolean;
}

export function main(options: Options, url: string): Promise<void> {
  const { name, creds, ca, offer = [], label: labels, level } = options;
  const files = { credsFile: creds && resolve(creds), caFile: ca && resolve(ca) };
  const terms = { url, name, ...files, offers: offer.map((dir) => resolve(dir)), labels, level };
  return withHost(options, async (client) => {
    const fleet = await client.request("x-hostler/joinFleet", terms);
    if (options.json) return printJson(fleet);
    print(`This host is ${fleet.name} in the fleet at ${fleet.url}.`);
    const { projects = [], level: highest } = fleet.machines[0] ?? {};
    if (projects.length === 0) print("It offers no project, so other machines can neither see nor start work here.");
    for (const { path, remote } of projects) {
      print(oneLine(`It offers ${path} (${remote ?? "no git remote, so only by name"}), up to the level ${highest}.`));
    }
    if (fleet.url.startsWith("nats:") && !ca && !isLoopbackUrl(fleet.url)) {
      note("A nats:// address does not insist on TLS. Use tls:// unless the network encrypts by itself.", "yellow");
    }
    if (fleet.problem) note(oneLine(fleet.problem), "yellow");
  });
}
