// The choices for a new session: those of last time, made true of what the host offers now.
import { type AgentStatus, projectAt } from "hostler/client";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { useAgentStatuses } from "../agents/use-agent-statuses.ts";
import { useAgents } from "../host/channel.ts";
import { folderName } from "../host/folders.ts";
import { levelsIn } from "../host/levels.ts";
import { useRequest } from "../host/request.ts";
import { readStored, writeStored } from "../ui/stored.ts";
import { useFolders } from "./folder-picker.tsx";
import { machinesMeant, withAgentsOf } from "./machines.ts";
import { type Runner, stillOffered } from "./runner-row.tsx";

const LAST_CHOICES = "new-session";

export interface Choices {
  machine?: string;
  /** Its path on that machine. */
  project?: string;
  folder?: string;
  runners?: Runner[];
  level?: string;
  worktree?: boolean;
  branch?: string;
}

export type Plan = NonNullable<ReturnType<typeof usePlan>["plan"]>;

/** `given` stands in for the choices of last time. */
export function usePlan(given?: Choices) {
  const asked = useSearchParams()[0].get("folder");
  const [initial] = useState<Choices>(() => ({
    ...(given ?? readStored(LAST_CHOICES)),
    ...(asked && (projectAt(asked) ?? { folder: asked })),
  }));
  const [choices, setChoices] = useState(initial);
  const ownAgents = useAgents();
  const ownStatuses = useAgentStatuses();
  const fleet = useRequest("x-hostler/fleet", {});
  const recent = useFolders(choices.folder === undefined ? "" : undefined);
  const wanted = choices.folder ?? recent.data?.items[0]?.value;
  const resolved = useRequest(
    "resolveSessionConfig",
    wanted === undefined ? undefined : { config: { folder: wanted } },
  );

  const error = ownStatuses.error ?? fleet.error ?? recent.error ?? resolved.error;
  if (!ownStatuses.data || fleet.latest === undefined || !resolved.latest || ownAgents.length === 0) return { error };

  const { schema, values } = resolved.latest;
  const folder = String(values.folder);
  const machines = schema.properties.machine;
  const machine = machines?.enum?.find((each) => each === choices.machine) ?? fleet.latest?.name;
  const { named, meant } = machinesMeant(fleet.latest, machine);
  const { agents, statuses } = named
    ? withAgentsOf(meant, [], [])
    : withAgentsOf(meant, ownAgents, ownStatuses.data.agents);
  const project =
    named?.projects.find(({ path }) => path === choices.project) ??
    named?.projects.find(({ name }) => name === folderName(folder)) ??
    named?.projects[0];
  const chosen = (choices.runners ?? []).flatMap((runner) => stillOffered(runner, agents));
  const runners = chosen.length > 0 ? chosen : [{ provider: likeliest(statuses, ownStatuses.data.defaultAgent) }];
  const allLevels = levelsIn(schema);
  const levels = named ? allLevels.slice(0, allLevels.findIndex(({ value }) => value === named.level) + 1) : allLevels;
  const wantedLevel = choices.level ?? String(values.permissionLevel);
  const level = named && !levels.some(({ value }) => value === wantedLevel) ? named.level : wantedLevel;
  const isRepository = project ? project.remote !== undefined : !schema.properties.isolation?.readOnly;
  const worktree = isRepository && (runners.length > 1 || !!choices.worktree);
  const plan = {
    machine,
    /** Absent outside a fleet. */
    machines,
    named,
    isElsewhere: meant.length > 0,
    project,
    folder,
    runners,
    level,
    isRepository,
    worktree,
    branch: worktree ? choices.branch : undefined,
    levels,
    agents,
    statuses,
    /** False while the host is asked about a newly chosen folder. */
    isSettled: !!resolved.data,
    isChanged: choices !== initial,
    choose: (changes: Choices) => setChoices({ ...choices, ...changes }),
    /** Several agents at once, another machine and full access are chosen afresh each time. */
    remember: () =>
      writeStored(LAST_CHOICES, {
        folder,
        runners: runners.slice(0, 1),
        level: level === "full" ? undefined : level,
        worktree: choices.worktree,
      } satisfies Choices),
  };
  return { plan, error };
}

/** The host's default, unless it cannot run and another can. */
function likeliest(statuses: AgentStatus[], preferred: string): string {
  const usable = statuses.filter(({ problem }) => !problem).map(({ provider }) => provider);
  return usable.includes(preferred) ? preferred : (usable[0] ?? preferred);
}
