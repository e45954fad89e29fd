import { resolve } from "node:path";
import { type HostOptions, withHost } from "../connection.ts";
import { printResult } from "../output.ts";

export function main(options: HostOptions & { revoke?: boolean; json?: boolean }, dir = "."): Promise<void> {
  return withHost(options, async (client) => {
    const wanted = { folder: resolve(dir), trusted: !options.revoke };
    const { folder, trusted } = await client.request("x-hostler/trust", wanted);
    printResult(
      options,
      { folder, trusted },
      trusted
        ? `${folder} is trusted: its hooks and MCP servers may run.`
        : `${folder} is not trusted: its hooks and MCP servers stay off.`,
    );
  });
}
