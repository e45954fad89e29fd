import { setTimeout as sleep } from "node:timers/promises";
import { type Client, ConnectionError } from "../client/index.ts";
import { readHostRecord } from "../config/host-record.ts";
import { isAlive } from "../config/local-host.ts";

const STOP_TIMEOUT_MS = 30_000;
const POLL_MS = 20;

/** Resolves once the port and the folder are free, since the next command may be `serve`. It closes the client. */
export async function stopHost(client: Client, folder: string): Promise<void> {
  try {
    const { pid } = await client.request("x-hostler/status");
    await client.request("x-hostler/stop").catch((error: unknown) => {
      if (!(error instanceof ConnectionError)) throw error; // else it went before it could answer
    });
    const deadline = Date.now() + STOP_TIMEOUT_MS;
    while (client.status === "connected" || (readHostRecord(folder)?.pid === pid && isAlive(pid))) {
      if (Date.now() > deadline) throw new Error(`The host is still stopping. If it never does, end process ${pid}.`);
      await sleep(POLL_MS);
    }
  } finally {
    client.close();
  }
}
