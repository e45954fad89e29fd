import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { existingFolder, pathOf } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { invalid } from "../protocol/errors.ts";
import type { Session } from "../store/records.ts";

/** Takes a path or URI, the name of a project that has sessions, or a path from the caller's folder. */
export function resolveWorkspace(host: Host, caller: Session, workspace: string): string {
  if (pathOf(workspace)) return existingFolder(workspace);
  const projects = host.store.sessions.projects().filter((project) => isProjectNamed(project, workspace));
  const nearby = resolve(caller.cwd, workspace);
  const [only, ...others] = new Set([...projects, ...(existsSync(nearby) ? [nearby] : [])]);
  if (!only) throw invalid(`No project or folder is named "${workspace}". Give an absolute path.`);
  if (others.length > 0) {
    throw invalid(`"${workspace}" could be any of: ${[only, ...others].join(", ")}. Give one of those paths.`);
  }
  return existingFolder(only);
}

export const isProjectNamed = (project: string, name: string): boolean =>
  basename(project).toLowerCase() === name.toLowerCase();
