// The filters that search and usage share.
import { existsSync, realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import { agentIdOf } from "../agents/agent-id.ts";
import type { HistoryFilters } from "../protocol/requests/history.ts";
import { expandHome, pathOf, projectOf } from "./folders.ts";
import type { Host } from "./host.ts";

/** A project passes the filter if one of these is the filter's `project`. */
export const projectKeys = (project: string): string[] => [project, basename(project).toLowerCase()];

export function readFilters(host: Host, { project, agent, since, until }: HistoryFilters) {
  return {
    project: project && projectKey(expandHome(host, project)),
    agent: agent && agentIdOf(agent),
    sinceMs: since === undefined ? 0 : Date.parse(since),
    untilMs: until === undefined ? Number.MAX_SAFE_INTEGER : Date.parse(until),
  };
}

/** History outlives a project's folder, so one that is gone is taken as spelled. */
function projectKey(spelling: string): string {
  const path = pathOf(spelling);
  if (!path) return spelling.toLowerCase();
  return existsSync(path) ? projectOf(realpathSync.native(path)) : resolve(path);
}
