import { resolve } from "node:path";
import type { HistoryFilters } from "../client/index.ts";

/** The host takes a name or an absolute path, and does not know this command's folder. */
export function historyFilters({ project, agent, since, until }: HistoryFilters): HistoryFilters {
  const isRelativePath = project !== undefined && /^\.\.?$|^(?!~|file:).*[/\\]/.test(project);
  return { project: isRelativePath ? resolve(project) : project, agent, since, until };
}

/** For an empty result. A misspelt name cannot be refused, since history outlives its agents and projects. */
export function filterHint({ project, agent }: HistoryFilters): string {
  const hints = [
    project && " --project takes a project's whole name, or a path in it.",
    agent && " --agent takes a name from `hostler agents`.",
  ];
  return hints.filter(Boolean).join("");
}
