// What a host leaves on disk about the agents that it runs, for whoever has to clear up after it.
import { mkdirSync, readdirSync, readFileSync, rmSync, existsSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../../config/private-folder.ts";
import { fieldsOf } from "../../protocol/json.ts";
import { bootId, type ProcessId } from "./process-table.ts";

export interface RunRecord {
  host?: ProcessId;
  roots: ProcessId[];
}

const FILE_NAME = /^processes-(\w+)\.json$/;

const fileOf = (folder: string, runId: string): string => join(folder, `processes-${runId}.json`);

export function recordedRuns(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).flatMap((name) => FILE_NAME.exec(name)?.[1] ?? []) : [];
}

export function writeRecord(folder: string, runId: string, record: RunRecord): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writePrivateFile(fileOf(folder, runId), JSON.stringify({ ...record, boot: bootId() }));
}

/** A record that is missing, damaged or from before a reboot names no process. */
export function readRecord(folder: string, runId: string): RunRecord {
  try {
    const { boot, host, roots } = fieldsOf(JSON.parse(readFileSync(fileOf(folder, runId), "utf8")));
    if (boot !== bootId() || !Array.isArray(roots)) return { roots: [] };
    return { host: isProcessId(host) ? host : undefined, roots: roots.filter(isProcessId) };
  } catch {
    return { roots: [] };
  }
}

export function removeRecord(folder: string, runId: string): void {
  rmSync(fileOf(folder, runId), { force: true });
}

function isProcessId(value: unknown): value is ProcessId {
  const { pid, startTime } = fieldsOf(value);
  return typeof pid === "number" && pid > 1 && typeof startTime === "number";
}
