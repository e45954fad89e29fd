import { oneLine } from "../../client/harmless.ts";
import type { MachineStatus } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { note, printJson, printTable } from "../output.ts";

const HEADER = ["MACHINE", "STATE", "RUNNING", "WAITING", "LEVEL", "LABELS", "AGENTS", "PROJECTS"];

export function main(options: HostOptions & { json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const fleet = await client.request("x-hostler/fleet");
    if (options.json) return printJson(fleet);
    if (!fleet) return note("This host has not joined a fleet. See `hostler help fleet`.");
    printTable(HEADER, fleet.machines.map(rowOf));
    note(oneLine(`${fleet.url}: ${fleet.problem ?? "Connected."}`), fleet.problem ? "yellow" : "dim");
    if (fleet.unsent) note(fleet.unsent, "yellow");
  });
}

function rowOf({ name, isLocal, isReachable, load, lettersWaiting, ...offered }: MachineStatus): string[] {
  const listed = (words: string[]) => words.join(",") || "-";
  return [
    name,
    isLocal ? "this one" : isReachable ? "reachable" : "unreachable",
    String(load ?? "-"),
    String(lettersWaiting || "-"),
    offered.level,
    listed(offered.labels),
    listed(offered.agents.map(({ provider }) => provider)),
    listed(offered.projects.map((project) => project.remote ?? project.name)),
  ];
}
