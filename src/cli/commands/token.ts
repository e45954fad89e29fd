import { formatAge } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { note, printJson, printTable } from "../output.ts";

export function main(options: HostOptions & { json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const { devices } = await client.request("x-hostler/devices");
    if (options.json) return printJson(devices);
    const rows = devices.map(({ id, name, local, pairedAt, lastUsedAt }) => [
      id,
      local ? "browser" : "paired",
      formatAge(pairedAt),
      formatAge(lastUsedAt),
      name,
    ]);
    const owner = ["owner", "token", "", "", "The command line and VS Code"];
    printTable(["ID", "KIND", "SIGNED IN", "LAST USED", "NAME"], [owner, ...rows]);
    note("`hostler token revoke ID` signs a device out. `hostler token rotate` replaces the owner's token.", "dim");
  });
}
