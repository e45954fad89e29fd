// The choices for a new session: those of last time, made true of what the host offers now.
import type { AgentStatus } from "hostler/client";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { useAgentStatuses } from "../agents/use-agent-statuses.ts";
import { useAgents } from "../host/channel.ts";
import { useRequest } from "../host/request.ts";
import { levelsIn } from "../session/level-menu.tsx";
import { readStored, writeStored } from "../ui/stored.ts";
import { useFolders } from "./folder-picker.tsx";
import { type Runner, stillOffered } from "./runner-row.tsx";

const LAST_CHOICES = "new-session";

interface Choices {
  folder?: string;
  runners?: Runner[];
  level?: string;
  worktree?: boolean;
  branch?: string;
}

export type Plan = NonNullable<ReturnType<typeof usePlan>["plan"]>;

export function usePlan() {
  const asked = useSearchParams()[0].get("folder");
  const [choices, setChoices] = useState<Choices>(() => ({
    ...readStored(LAST_CHOICES),
    ...(asked && { folder: asked }),
  }));
  const agents = useAgents();
  const statuses = useAgentStatuses();
  const recent = useFolders(choices.folder === undefined ? "" : undefined);
  const wanted = choices.folder ?? recent.data?.items[0]?.value;
  const resolved = useRequest(
    "resolveSessionConfig",
    wanted === undefined ? undefined : { config: { folder: wanted } },
  );

  const error = statuses.error ?? recent.error ?? resolved.error;
  if (!statuses.data || !resolved.latest || agents.length === 0) return { error };

  const { schema, values } = resolved.latest;
  const folder = String(values.folder);
  const chosen = (choices.runners ?? []).flatMap((runner) => stillOffered(runner, agents));
  const runners =
    chosen.length > 0 ? chosen : [{ provider: likeliest(statuses.data.agents, statuses.data.defaultAgent) }];
  const level = choices.level ?? String(values.permissionLevel);
  const isRepository = !schema.properties.isolation?.readOnly;
  const worktree = isRepository && (runners.length > 1 || !!choices.worktree);
  const plan = {
    folder,
    runners,
    level,
    isRepository,
    worktree,
    branch: worktree ? choices.branch : undefined,
    levels: levelsIn(schema),
    statuses: statuses.data.agents,
    /** False while the host is asked about a newly chosen folder. */
    isSettled: !!resolved.data,
    choose: (changes: Choices) => setChoices({ ...choices, ...changes }),
    /** Several agents at once and full access are chosen afresh each time. */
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
