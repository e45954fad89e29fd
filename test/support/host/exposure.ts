// Where a secret could be seen: in a process's arguments or environment, and in the host's files.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** The arguments of the sandbox's processes, which any user can see. */
export const argumentsIn = (sandbox: Sandbox): string =>
  sandbox
    .processes()
    .map(({ command }) => command)
    .join("\n");

/** The arguments and environment of each of the sandbox's processes. */
export function processesOf(sandbox: Sandbox): { pid: number; text: string }[] {
  const pids = sandbox.processes().map(({ pid }) => pid);
  const withEnvironment = process.platform === "darwin" ? "-Eww" : "eww";
  return execFileSync("ps", [withEnvironment, "-o", "pid=,args=", "-p", pids.join()], { encoding: "utf8" })
    .trimEnd()
    .split("\n")
    .map((text) => ({ pid: parseInt(text), text }));
}

/** The names of the files in the data folder that hold `text`. */
export const filesHolding = ({ data }: Sandbox, text: string): string[] =>
  readdirSync(data, { withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(data, entry.name)).includes(text))
    .map(({ name }) => name);

export const logOf = ({ data }: Sandbox): string => readFileSync(join(data, "hostler.log"), "utf8");

export const logEntries = (sandbox: Sandbox): any[] =>
  logOf(sandbox)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
