import { isAbsolute } from "node:path";
import * as z from "zod";
import { isInside } from "../config/is-inside.ts";
import { landingPlace, pathOf } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { hasChanges } from "../host/ledger/summaries.ts";
import { listCursor, listPosition, parseListCursor } from "../host/snapshots.ts";
import { resolveTarget, sessionOf } from "../host/targets.ts";
import { hasFlag, type JsonObject, Status } from "../protocol/state.ts";
import type { Session } from "../store/records.ts";
import { sessionRow, sessionStatusNames, STATUS_NAMES } from "./describe.ts";
import { cursor, target, time } from "./input.ts";
import { largestThatFits } from "./result-size.ts";
import { defineTool } from "./tool.ts";
import { isProjectNamed } from "./workspace.ts";

const MOST_ROWS = 30;
const SCAN_ROWS = 200;

const listInput = z.strictObject({
  session: target.optional().describe("Fetch this one session, whatever the other filters say."),
  status: z.array(z.enum(STATUS_NAMES)).optional().describe("Any of these."),
  workspace: z.string().max(4096).optional().describe("A folder's path or URI, or a project's name."),
  withChanges: z.boolean().optional().describe("Only sessions that have changed files."),
  withPullRequest: z.boolean().optional().describe("Only sessions whose agent has run `gh pr create`."),
  unread: z.boolean().optional(),
  includeArchived: z.boolean().optional(),
  createdAfter: time.optional().describe("ISO 8601, inclusive."),
  createdBefore: time.optional().describe("ISO 8601, inclusive."),
  limit: z.int().positive().optional(),
  cursor,
});

type Filters = z.infer<typeof listInput>;

export const listSessions = defineTool({
  name: "list_sessions",
  title: "List sessions",
  description:
    "List sessions that pass all the filters given, newest first. Archived ones are left out unless asked for.",
  input: listInput,
  async plan({ host }, input) {
    // A turn that has just ended may not have had its changes counted yet.
    await host.changesets.checkpoints.settled();
    return { act: () => ({ data: list(host, input) }) };
  },
});

function list(host: Host, filters: Filters): JsonObject {
  if (filters.session !== undefined) {
    return { sessions: [sessionRow(host, sessionOf(host, resolveTarget(host, filters.session)))] };
  }
  const limit = Math.min(filters.limit ?? MOST_ROWS, MOST_ROWS);
  const found = search(host, filters, limit + 1);
  const rows = found.slice(0, limit).map((session) => sessionRow(host, session));
  return largestThatFits(1, rows.length, (count) => {
    const last = count < found.length ? found[count - 1] : undefined;
    return {
      sessions: rows.slice(0, count),
      ...(last && { nextCursor: listCursor(last), note: "Pass nextCursor as cursor for more." }),
    };
  });
}

function search(host: Host, filters: Filters, wanted: number): Session[] {
  const found: Session[] = [];
  const passes = filterOf(host, filters);
  let position = parseListCursor(filters.cursor);
  while (found.length < wanted) {
    const page = host.store.sessions.page(SCAN_ROWS, position);
    const last = page.at(-1);
    if (!last) break;
    found.push(...page.filter(passes));
    position = listPosition(last);
  }
  return found.slice(0, wanted);
}

function filterOf(host: Host, filters: Filters): (session: Session) => boolean {
  const { status = [], workspace, createdAfter, createdBefore } = filters;
  const path = workspace === undefined ? undefined : pathOf(workspace);
  const folder = path && landingPlace(path);
  return (session) => {
    const summary = host.ledger.summarize(session);
    const createdMs = Date.parse(session.createdAt);
    return (
      (!hasFlag(summary, Status.isArchived) || filters.includeArchived === true || status.includes("archived")) &&
      (status.length === 0 || sessionStatusNames(summary).some((name) => status.includes(name))) &&
      (workspace === undefined || (folder ? worksIn(folder, session) : isProjectNamed(session.project, workspace))) &&
      (!filters.withChanges || hasChanges(session)) &&
      (!filters.withPullRequest || session.pullRequest !== undefined) &&
      (!filters.unread || !hasFlag(summary, Status.isRead)) &&
      (createdAfter === undefined || createdMs >= Date.parse(createdAfter)) &&
      (createdBefore === undefined || createdMs <= Date.parse(createdBefore))
    );
  };
}

/** A worktree lies elsewhere on disk, but its work belongs to the folder that it was made from. */
function worksIn(folder: string, { cwd, project, worktree, machine }: Session): boolean {
  if (machine) return isAbsolute(project) && isInside(folder, project);
  return (
    isInside(folder, cwd) ||
    (worktree !== undefined && [worktree.source, project].some((path) => isInside(folder, path)))
  );
}
