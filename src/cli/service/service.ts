// A user has one service, which runs the host of one data folder.
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, counted } from "../../client/index.ts";
import { digestOf } from "../../config/secrets.ts";
import type { HostOptions } from "../connection.ts";
import { usageError } from "../exit.ts";
import { stopHost } from "../stop-host.ts";
import { launchd } from "./launchd.ts";
import type { ServiceManager } from "./manager.ts";
import { systemd } from "./systemd.ts";

const START_TIMEOUT_MS = 20_000;
const POLL_MS = 50;

const platformManager = (): ServiceManager | undefined =>
  process.platform === "linux" ? systemd(process.env) : process.platform === "darwin" ? launchd() : undefined;

export function serviceManager({ url }: HostOptions): ServiceManager {
  if (url) throw usageError("A service belongs to the host's own machine. Run this there, without --url.");
  const manager = platformManager();
  if (!manager) throw new Error("This needs systemd or launchd. On Windows, have Task Scheduler run `hostler serve`.");
  return manager;
}

export const markFor = (dataFolder: string): string =>
  `Written by hostler service install, for data folder ${digestOf(dataFolder).slice(0, 16)}.`;

/** Absent unless it is installed, and for this data folder. */
export function serviceOf(dataFolder: string): ServiceManager | undefined {
  const manager = platformManager();
  const isOurs =
    manager && existsSync(manager.file) && readFileSync(manager.file, "utf8").includes(markFor(dataFolder));
  return isOurs ? manager : undefined;
}

/** A manager returns before the host listens. */
export async function awaitService(
  manager: ServiceManager,
  dataFolder: string,
  find: () => Promise<Client | undefined>,
): Promise<Client> {
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const client = await find();
    if (client) return client;
  }
  throw new Error(`The service is installed, but its host does not answer. ${manager.outputAdvice(dataFolder)}`);
}

export async function stopIdleHost(client: Client, dataFolder: string, force = false): Promise<void> {
  const { runningTurns } = await client.request("x-hostler/status");
  if (runningTurns === 0 || force) return stopHost(client, dataFolder);
  client.close();
  throw new Error(`That would interrupt ${counted(runningTurns, "running turn")}. Wait for it to end, or add --force.`);
}
