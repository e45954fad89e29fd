import { resolve } from "node:path";
import type { HistoryFilters } from "../client/index.ts";

/** The host takes a name or an absolute path, and does not know this command's folder. */
export function historyFilters({ project, agent, since, until }: HistoryFilters): HistoryFilters {
  const isRelativePath = project !== undefined && /^\.\.?$|^(?!~|file:).*[/\\]/.test(project);
  return { project: isRelativePath ? resolve(project) : project, agent, since, until };
}
