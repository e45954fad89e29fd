import { spawn, type ChildProcess } from "node:child_process";
import { parse } from "node:path";
import { fileURLToPath } from "node:url";
import type { Logger } from "pino";
import { agentEnvironment } from "../environment.ts";

const REAPER = fileURLToPath(new URL("./reaper.js", import.meta.url));

// A waiting shell costs a fraction of a waiting Node. It stops the agents the instant that the host is gone, so
// that they call no model and lose no children while the reaper starts. The last line is for a reaper that cannot.
const SCRIPT = `
while read -r line; do groups=$line; done
kill -s STOP -- $groups
"$@"
kill -s KILL -- $groups
`;

/** A process that outlives the host just long enough to end its agents. */
export class Watchdog {
  readonly #reaperArgs: string[];
  readonly #log: Logger;
  #child?: ChildProcess;
  #leaderPids: number[] = [];

  constructor(stateFolder: string, runId: string, log: Logger) {
    this.#reaperArgs = [REAPER, stateFolder, runId];
    this.#log = log;
  }

  /** Starts it if need be, and tells it which process groups are the agents'. */
  watch(leaderPids: number[]): void {
    this.#leaderPids = leaderPids;
    this.#child ??= this.#start();
    this.#child.stdin?.write(`${leaderPids.map((pid) => -pid).join(" ")}\n`);
  }

  close(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  #start(): ChildProcess {
    const [command, args] =
      process.platform === "win32"
        ? [process.execPath, this.#reaperArgs]
        : ["/bin/sh", ["-c", SCRIPT, "hostler-watchdog", process.execPath, ...this.#reaperArgs]];
    const child = spawn(command, args, {
      cwd: parse(process.execPath).root,
      // The host's own Node options, such as --inspect-brk, could keep the reaper from running.
      env: { ...agentEnvironment(process.env, {}), NODE_OPTIONS: "" },
      stdio: ["pipe", "ignore", "ignore"],
      // Whatever kills the host's process group must miss this one.
      detached: true,
      windowsHide: true,
    });
    child.unref();
    child.stdin?.on("error", (err) => this.#log.debug({ err }, "The watchdog has stopped reading"));
    child.on("error", (err) => {
      this.#log.warn({ err }, "The watchdog could not start, so agents may outlive a killed host");
      this.#child = undefined;
    });
    child.on("exit", (_code, signal) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      // One that gave up by itself would only do so again, so it waits for the next change.
      if (signal) this.watch(this.#leaderPids);
    });
    return child;
  }
}
