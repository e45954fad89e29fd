import { dataFolder } from "../../config/folders.ts";
import { findHost, type HostOptions } from "../connection.ts";
import { printResult } from "../output.ts";
import { stopHost } from "../stop-host.ts";

export async function main(options: HostOptions & { json?: boolean }): Promise<void> {
  const client = await findHost(options);
  if (!client) return printResult(options, { stopped: false }, "No host is running.");
  await stopHost(client, dataFolder(options.data, process.env));
  printResult(options, { stopped: true }, "Stopped the host.");
}
