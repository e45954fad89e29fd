// Processes that are hard to end, and whether they have ended.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { unique } from "../conformance.ts";

/** A shell line that ignores SIGTERM. It ends only when `folder` is removed. */
export function stubbornCommand(folder: string): { line: string; started(): Promise<number> } {
  const pidFile = join(folder, unique("pid"));
  const pid = () => Number(readFileSync(pidFile, "utf8")) || Promise.reject(new Error("It has not started."));
  return {
    line: `sh -c 'trap "" TERM HUP; echo $$ > ${pidFile}; while [ -e ${pidFile} ]; do sleep 1; done'`,
    started: () => vi.waitFor(pid, { timeout: 90_000 }),
  };
}

/** The process and all its descendants. */
export function treeOf(root: number): number[] {
  const table = liveProcesses();
  const tree = [root];
  for (const member of tree) tree.push(...table.filter(({ parent }) => parent === member).map(({ pid }) => pid));
  return tree;
}

export function survivorsOf(pids: number[]): string[] {
  return liveProcesses()
    .filter(({ pid }) => pids.includes(pid))
    .map(({ command }) => command);
}

function liveProcesses(): { pid: number; parent: number; command: string }[] {
  const rows = execFileSync("ps", ["-axo", "pid=,ppid=,stat=,args="], { encoding: "utf8" }).trim().split("\n");
  return rows.flatMap((row) => {
    const [pid, parent, state, ...words] = row.trim().split(/\s+/);
    return state?.startsWith("Z") ? [] : { pid: Number(pid), parent: Number(parent), command: words.join(" ") };
  });
}
