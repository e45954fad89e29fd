// Finds and ends all that descends from an agent.
import { setTimeout } from "node:timers/promises";
import { isSameProcess, listProcesses, type ProcessEntry, type ProcessId } from "./process-table.ts";

export interface ProcessTree {
  /** Text in the environment of every member that has not cleared it. */
  mark: string;
  /** Members that are running, or were a moment ago. Orphans are traced to these pids. */
  roots: ProcessId[];
}

const GRACE_MS = 1000;
const GIVE_UP_MS = 4000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 160;

/** Sends SIGTERM, then SIGKILL after a moment. Resolves with the pids that survived even that. */
export async function endTree({ mark, roots }: ProcessTree): Promise<number[]> {
  // Members are remembered between looks, because ending a parent cuts the link to its children.
  const asked: ProcessId[] = [];
  let firstSignalAt: number | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    const others = (await listProcesses()).filter(({ pid }) => pid !== process.pid);
    const members = membersOf({ mark, roots: [...roots, ...asked] }, others);
    firstSignalAt ??= performance.now();
    const elapsedMs = performance.now() - firstSignalAt;
    if (members.length === 0 || elapsedMs > GIVE_UP_MS) return members.map(({ pid }) => pid);

    for (const member of members) {
      const isNew = !asked.some((other) => isSameProcess(other, member));
      if (isNew) asked.push(member);
      if (elapsedMs > GRACE_MS) signal(member.pid, "SIGKILL");
      else if (isNew) askToEnd(member.pid);
    }
    await setTimeout(pauseMs);
  }
}

/** The processes that carry the mark or are roots, and those that descend from them. */
export function membersOf({ mark, roots }: ProcessTree, table: ProcessEntry[]): ProcessEntry[] {
  const holders = new Map(table.map((entry) => [entry.pid, entry]));
  const ancestors = new Map<number, ProcessId>();
  for (const root of roots) {
    // A pid that has passed to another process says nothing about the tree any more.
    if (isSameProcess(root, holders.get(root.pid) ?? root)) ancestors.set(root.pid, root);
  }
  for (const entry of table) if (entry.environment.includes(mark)) ancestors.set(entry.pid, entry);

  // A map's iterator also visits what is added on the way.
  for (const { pid, startTime } of ancestors.values()) {
    for (const entry of table) {
      const isLinked = entry.parentPid === pid || entry.leaderPid === pid;
      // One that is older than its supposed ancestor came from an earlier holder of the pid.
      if (isLinked && entry.startTime >= startTime) ancestors.set(entry.pid, entry);
    }
  }
  return table.filter(({ pid }) => ancestors.has(pid));
}

function askToEnd(pid: number): void {
  signal(pid, "SIGTERM");
  // A stopped process would not act on it, and the watchdog stops the agents of a dead host.
  if (process.platform !== "win32") signal(pid, "SIGCONT");
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended, or now belongs to another user and will be reported as a survivor.
  }
}
