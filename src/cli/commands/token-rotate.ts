import { counted } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { note, print, printJson } from "../output.ts";

export function main(options: HostOptions & { json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const { devices } = await client.request("x-hostler/devices");
    const { token } = await client.request("x-hostler/rotateToken");
    // A command on the host's own machine reads the new token from the data folder. One elsewhere has to be told.
    if (options.json) return printJson({ token: options.url && token, devices });
    if (options.url) print(token);
    note("Replaced the owner's token, and closed its connections. If you use VS Code, run `hostler vscode` again.");
    if (devices.length > 0) {
      note(`Still signed in: ${counted(devices.length, "device")}. After a leak, run \`hostler token revoke --all\`.`);
    }
  });
}
