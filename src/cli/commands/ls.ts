import {
  ACTIVITY_MASK,
  formatAge,
  hasFlag,
  listSessions,
  machineOf,
  Meta,
  type SessionSummary,
  Status,
} from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { folderOf } from "../format.ts";
import { note, printJson, printTable, shorten } from "../output.ts";

const MAX_TITLE_LENGTH = 60;

const STATES: Record<number, string> = {
  [Status.error]: "failed",
  [Status.inProgress]: "running",
  [Status.inputNeeded]: "needs you",
};

export function main(options: HostOptions & { all?: boolean; limit?: number; json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const sessions: SessionSummary[] = [];
    let archived = 0;
    for await (const session of listSessions(client, options.limit)) {
      if (!options.all && stateOf(session) === "archived") archived++;
      else if (sessions.push(session) === options.limit) break;
    }

    if (options.json) printJson(sessions.map((session) => ({ ...session, state: stateOf(session) })));
    else if (sessions.length + archived === 0) note('No sessions yet. Try `hostler run --agent demo "hello"`.');
    else printTable(["ID", "AGENT", "STATE", "CHANGED", "FOLDER", "TITLE"], sessions.flatMap(rowsOf));
    if (archived > 0) note("Archived sessions are left out. --all lists them too.", "dim");
  });
}

/** The session, then its peer chats. */
function rowsOf(session: SessionSummary): string[][] {
  const { resource, provider, modifiedAt, workingDirectories, title, chats = [], defaultChat } = session;
  const peers = chats.filter((chat) => chat.resource !== defaultChat && chat.interactivity !== "hidden");
  const folder = folderOf(workingDirectories?.[0] ?? "", machineOf(session)?.name);
  return [
    [shortId(resource), provider, stateOf(session), formatAge(modifiedAt), folder, shorten(title, MAX_TITLE_LENGTH)],
    ...peers.map((chat) => [
      `└ ${shortId(chat.resource)}`,
      "",
      stateOf({ ...chat, _meta: { [Meta.machine]: machineOf(session) } }),
      "",
      "",
      shorten(chat.title, MAX_TITLE_LENGTH),
    ]),
  ];
}

function stateOf({ status, _meta }: Pick<SessionSummary, "status" | "_meta">): string {
  if (machineOf({ _meta })?.isReachable === false) return "unreachable";
  const activity = status & ACTIVITY_MASK;
  if (hasFlag({ status }, Status.isArchived) && !(activity & Status.inProgress)) return "archived";
  return STATES[activity] ?? (_meta?.[Meta.limit] ? "at a limit" : "idle");
}
