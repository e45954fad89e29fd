import { once } from "node:events";
import { harmlessJson, oneLine } from "../../client/harmless.ts";
import { dataFolder } from "../../config/folders.ts";
import type { HostOptions } from "../connection.ts";
import { usageError } from "../exit.ts";
import { readLog } from "../log-reader.ts";
import { note, paint, type Style } from "../output.ts";

interface Options extends HostOptions {
  lines?: number;
  follow?: boolean;
  level?: string;
  json?: boolean;
}

interface Entry {
  level?: string;
  time?: string;
  msg?: string;
}

const LEVELS = ["trace", "debug", "info", "warn", "error", "fatal"];
const STYLES: Record<string, Style> = { debug: "dim", warn: "yellow", error: "red", fatal: "red" };
const { stdout } = process;

export async function main({ url, data, lines = 50, follow, level, json }: Options): Promise<void> {
  if (url) throw usageError("The log is in the data folder. Run this on the host's machine, without --url.");
  const folder = dataFolder(data, process.env);
  const isWanted = (line: string) => !level || LEVELS.indexOf(entryOf(line).level ?? "") >= LEVELS.indexOf(level);
  let isFirst = true;
  for await (const batch of readLog(folder)) {
    if (isFirst && batch.length === 0) note(`There is no log in ${folder} yet.`, "dim");
    const wanted = batch.filter(isWanted);
    for (const line of isFirst ? wanted.slice(Math.max(0, wanted.length - lines)) : wanted) {
      if (!stdout.write(`${(json ? harmlessJson : describe)(entryOf(line))}\n`)) await once(stdout, "drain");
    }
    if (!follow) return;
    isFirst = false;
  }
}

function entryOf(line: string): Entry {
  try {
    return line.startsWith("{") ? (JSON.parse(line) as Entry) : { msg: line };
  } catch {
    return { msg: line }; // cut short by a full disk or a power failure
  }
}

function describe({ time = "", level = "", msg = "", ...facts }: Entry): string {
  const details = Object.entries(facts).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const line = oneLine([time, level.toUpperCase().padEnd(5), msg, ...details].join(" "));
  const style = STYLES[level];
  return style ? paint(stdout, style, line) : line;
}
