import { setTimeout as sleep } from "node:timers/promises";
import { ConnectionError } from "../../client/index.ts";
import { dataFolder } from "../../config/folders.ts";
import { readHostRecord } from "../../config/host-record.ts";
import { isAlive } from "../../config/local-host.ts";
import { findHost, type HostOptions } from "../connection.ts";
import { print } from "../output.ts";

const STOP_TIMEOUT_MS = 30_000;
const POLL_MS = 20;

export async function main(options: HostOptions): Promise<void> {
  const client = await findHost(options);
  if (!client) return print("No host is running.");
  const folder = dataFolder(options.data, process.env);
  try {
    const { pid } = await client.request("x-hostler/status");
    await client.request("x-hostler/stop").catch((error: unknown) => {
      if (!(error instanceof ConnectionError)) throw error; // else it went before it could answer
    });

    // The next command may be `serve`, so this one waits until the port and the folder are free.
    const deadline = Date.now() + STOP_TIMEOUT_MS;
    while (client.status === "connected" || (readHostRecord(folder)?.pid === pid && isAlive(pid))) {
      if (Date.now() > deadline) throw new Error(`The host is still stopping. If it never does, end process ${pid}.`);
      await sleep(POLL_MS);
    }
  } finally {
    client.close();
  }
  print("Stopped the host.");
}
