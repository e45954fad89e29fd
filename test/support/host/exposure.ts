// Where a secret could be seen: in a process's arguments or environment, and in the host's files.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

const ps = (...args: string[]): string => execFileSync("ps", args, { encoding: "utf8" });

export function descendantsOf(root: number): number[] {
  const links = [...ps("-axo", "pid=,ppid=").matchAll(/(\d+) +(\d+)/g)].map((link) => link.map(Number));
  const below = (parent: number): number[] =>
    links.flatMap(([, pid, ppid]) => (ppid === parent ? [pid!, ...below(pid!)] : []));
  return below(root);
}

/** What any user can see of these processes. */
export const argumentsOf = (pids: number[]): string => ps("-ww", "-o", "args=", "-p", pids.join());

/** With their arguments in front. */
export const environmentsOf = (pids: number[]): string =>
  ps(process.platform === "darwin" ? "-Eww" : "eww", "-o", "args=", "-p", pids.join());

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
