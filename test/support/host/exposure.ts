// Where a secret could be seen: in a process's arguments or environment, and in the host's files.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** The arguments of every process on the machine, as any user sees them. */
export const allArguments = (): string =>
  execFileSync("ps", ["-axww", "-o", "args="], { encoding: "utf8", maxBuffer: Infinity });

/** The arguments and environment of each process that has the sandbox's data folder in its environment. */
export function processesOf({ data }: Sandbox): { pid: number; text: string }[] {
  const withEnvironment = process.platform === "darwin" ? "-E" : "e";
  return execFileSync("ps", ["axww", withEnvironment, "-o", "pid=,args="], { encoding: "utf8", maxBuffer: Infinity })
    .split("\n")
    .filter((text) => text.includes(`HOSTLER_DATA=${data}`))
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
