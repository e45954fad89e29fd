// The machine's processes, read in each system's own way.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";

/** Names one process for as long as the machine stays up. A pid alone does not, because it is reused. */
export interface ProcessId {
  pid: number;
  /** In the system's own unit, so only for comparing. */
  startTime: number;
}

export interface ProcessEntry extends ProcessId {
  parentPid: number;
  /** The ancestor that leads its session or process group. Unlike the parent, it is kept by an orphan. */
  leaderPid?: number;
  /** Text that holds its `NAME=value` pairs. Empty where the system does not show them. */
  environment: string;
}

export const isSameProcess = (a: ProcessId, b: ProcessId): boolean => a.pid === b.pid && a.startTime === b.startTime;

/** Every running process. Zombies are left out. */
export function listProcesses(): Promise<ProcessEntry[]> {
  if (process.platform === "linux") return listFromProc();
  return process.platform === "win32" ? listFromCim() : listFromPs();
}

/** Undefined when no such process runs. */
export async function identify(pid: number): Promise<ProcessId | undefined> {
  const entry =
    process.platform === "linux" ? readProcEntry(pid) : (await listProcesses()).find((other) => other.pid === pid);
  return entry && { pid, startTime: entry.startTime };
}

/** Linux counts start times from boot, so they mean nothing under another boot id. Empty elsewhere. */
export const bootId = (): string => readProc("sys/kernel/random/boot_id").trim();

const READS_BETWEEN_YIELDS = 50;

async function listFromProc(): Promise<ProcessEntry[]> {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  const entries: ProcessEntry[] = [];
  for (const [index, pid] of pids.entries()) {
    // These files are in memory: a trip through the thread pool would cost more than the read.
    if (index % READS_BETWEEN_YIELDS === 0) await setImmediate();
    const entry = readProcEntry(pid);
    if (entry) entries.push(entry);
  }
  return entries;
}

function readProcEntry(pid: number): ProcessEntry | undefined {
  const stat = readProc(`${pid}/stat`);
  // The program's name comes before these fields, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [state, parentPid, , sessionId] = fields;
  if (!state || state === "Z" || state === "X") return undefined;
  return {
    pid,
    startTime: Number(fields[19]),
    parentPid: Number(parentPid),
    leaderPid: Number(sessionId),
    environment: readProc(`${pid}/environ`),
  };
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return ""; // the process has just ended, or is not ours to read
  }
}

const PS_LINE = /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\w+ \w+ +\d+ [\d:]+ \d+) (.*)$/gm;

async function listFromPs(): Promise<ProcessEntry[]> {
  const withEnvironment = process.platform === "darwin" ? "-E" : "-e";
  const columns = ["pid", "ppid", "pgid", "stat", "lstart", "command"].flatMap((column) => ["-o", `${column}=`]);
  const listing = await outputOf("/bin/ps", ["-Aww", withEnvironment, ...columns], { LC_ALL: "C", TZ: "UTC" });
  return [...listing.matchAll(PS_LINE)].map(([, pid, parentPid, groupId, started, environment = ""]) => ({
    pid: Number(pid),
    startTime: Date.parse(`${started} UTC`),
    parentPid: Number(parentPid),
    leaderPid: Number(groupId),
    environment,
  }));
}

const CIM_QUERY =
  "Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object " +
  "{ '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() }";

async function listFromCim(): Promise<ProcessEntry[]> {
  const listing = await outputOf("powershell.exe", ["-NoProfile", "-NonInteractive", "-Command", CIM_QUERY]);
  return [...listing.matchAll(/^(\d+) (\d+) (\d+)/gm)].map(([, pid, parentPid, started]) => ({
    pid: Number(pid),
    startTime: Number(started),
    parentPid: Number(parentPid),
    environment: "",
  }));
}

async function outputOf(command: string, args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await promisify(execFile)(command, args, { env, maxBuffer: 2 ** 27, windowsHide: true });
  return stdout;
}
