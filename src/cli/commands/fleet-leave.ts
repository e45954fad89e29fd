import { type HostOptions, withHost } from "../connection.ts";
import { note, print, printJson } from "../output.ts";

export function main(options: HostOptions & { json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const left = await client.request("x-hostler/leaveFleet");
    if (options.json) return printJson(left);
    print(`${left.name} has left the fleet. Its own sessions are kept.`);
    if (left.problem) note(left.problem, "yellow");
    if (left.unsent) note(left.unsent, "yellow");
  });
}
