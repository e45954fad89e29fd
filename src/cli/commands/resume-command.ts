import { type HostOptions, withHost } from "../connection.ts";
import { print, printJson } from "../output.ts";

export function main(options: HostOptions & { json?: boolean }, target: string): Promise<void> {
  return withHost(options, async (client) => {
    const result = await client.request("x-hostler/resumeCommand", { target });
    if (options.json) printJson(result);
    else print(result.command);
  });
}
