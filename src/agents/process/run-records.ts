// What a host leaves on disk about the agents that it runs, for whoever has to clear up after it.
import { mkdirSync, readdirSync, readFileSync, rmSync, existsSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../../config/private-folder.ts";
import { fieldsOf } from "../../protocol/json.ts";
import { bootId, isSameProcess, listProcesses, type ProcessId } from "./process-table.ts";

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

/** Whether this process descends from an agent of the host in `folder`, whatever has become of its environment. */
export async function isUnderAgent(folder: string): Promise<boolean> {
  const roots = recordedRuns(folder).flatMap((runId) => readRecord(folder, runId).roots);
  const table = roots.length > 0 ? await listProcesses() : [];
  const line = new Set(table.filter(({ pid }) => pid === process.pid));
  // A set's iterator also visits what is added on the way.
  for (const { parentPid } of line) for (const entry of table) if (entry.pid === parentPid) line.add(entry);
  return [...line].some((entry) => roots.some((root) => isSameProcess(root, entry)));
}

export function removeRecord(folder: string, runId: string): void {
  rmSync(fileOf(folder, runId), { force: true });
}

function isProcessId(value: unknown): value is ProcessId {
  const { pid, startTime } = fieldsOf(value);
  return typeof pid === "number" && pid > 1 && typeof startTime === "number";
}
