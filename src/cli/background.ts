// Starting a host that outlives the command.
import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hostOutputIn, runtimesFolder } from "../config/folders.ts";
import { messageOf } from "../protocol/errors.ts";

/** What `serve --background` tells the command that spawned it. */
export type StartReport = { outcome: "ready" } | { outcome: "folderHeld" | "failed"; message: string };

const START_TIMEOUT_MS = 30_000;
const RETRY_MS = 100;

/** The data folder's lock decides a race between commands. The loser uses the winner's host. */
export async function startInBackground<Host>(folder: string, find: () => Promise<Host | undefined>): Promise<Host> {
  const outputFile = hostOutputIn(folder);
  const deadline = Date.now() + START_TIMEOUT_MS;
  for (;;) {
    const report = await spawnHost(folder, outputFile);
    if (report.outcome === "failed") throw new Error(report.message);
    // Whoever holds the folder may still be starting, or be on the way out.
    if (report.outcome === "folderHeld") await sleep(RETRY_MS);
    const host = await find();
    if (host) return host;
    if (report.outcome === "ready") throw new Error(`The host started but does not answer. See ${outputFile}.`);
    if (Date.now() > deadline) throw new Error(report.message);
  }
}

function spawnHost(folder: string, outputFile: string): Promise<StartReport> {
  const output = openOutput(folder, outputFile);
  // An agent's token belongs to another host. The person's stays out of an environment that `ps` can show.
  const { HOSTLER_TOKEN: token, HOSTLER_AGENT_TOKEN: _token, HOSTLER_AGENT_URL: _url, ...env } = process.env;
  const child = spawn(process.execPath, [...process.argv.slice(1, 2), "serve", "--background", "--data", folder], {
    // Not the command's own folder, which the person may want to delete or unmount.
    cwd: folder,
    env: { ...env, HOSTLER_RUNTIMES: runtimesFolder(env) },
    detached: true,
    windowsHide: true,
    stdio: ["pipe", output, output, "ipc"],
  });
  closeSync(output);
  // A host that ends before it has read this says why below.
  child.stdin?.on("error", () => {}).end(token);

  return new Promise<StartReport>((resolve) => {
    const fail = (what: string) => resolve({ outcome: "failed", message: `The host ${what}. See ${outputFile}.` });
    child.on("message", (report: StartReport) => resolve(report));
    child.on("error", (error) => fail(`could not be started (${error.message})`));
    child.on("close", (code, signal) => fail(`ended as it started (${signal ?? `exit code ${code}`})`));
    const slow = "is still starting. After an update it may be converting a long history, so try again in a minute";
    setTimeout(() => fail(slow), START_TIMEOUT_MS).unref();
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}

function openOutput(folder: string, outputFile: string): number {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return openSync(outputFile, "a", 0o600);
  } catch (cause) {
    throw new Error(`The data folder cannot be written (${messageOf(cause)}). Choose another with --data.`, { cause });
  }
}
