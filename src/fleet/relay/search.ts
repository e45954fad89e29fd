// Searches this host and the others at once. Each ranks its own hits, and the newest of their best goes first.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { projectKeys, readFilters } from "../../host/history-filters.ts";
import { tag, tagsInReach } from "../../host/search/entries.ts";
import { type Findings, findHere, type Found, hitsWanted, scopeOf } from "../../host/search/find.ts";
import { isDefaultChat, sessionOf, titleOf } from "../../host/targets.ts";
import { invalid, ProtocolError } from "../../protocol/errors.ts";
import type { ParamsOf } from "../../protocol/messages.ts";
import type { SearchHit, SearchPage } from "../../protocol/requests/history.ts";
import type { Chat } from "../../store/records.ts";
import type { MachineCard } from "../cards.ts";
import type { Fleet } from "../fleet.ts";
import { behind } from "./channels.ts";
import { SEARCH } from "./wire.ts";

const PATIENCE_MS = 10_000;

type Params = ParamsOf<"x-hostler/search">;

/** One more than is wanted, if there are that many. A hit that the reader may not see is left blank. */
interface Answer {
  machine: string;
  found: (Partial<Found> & { cursor: string })[];
  indexing?: SearchPage["indexing"];
}

export async function searchEverywhere(fleet: Fleet, params: Params, reader?: Chat): Promise<Findings> {
  const { host } = fleet;
  const positions = parseCursor(params.cursor);
  const machines = positions ? [...positions.keys()] : [fleet.machine, ...fleet.directory.cards.keys()];
  const unanswered: string[] = [];
  const answers = await Promise.all(
    machines.map(async (machine): Promise<Answer> => {
      const own = { ...params, cursor: positions?.get(machine) };
      if (machine === fleet.machine) return { machine, ...(await findHere(host, own, scopeOf(host, reader))) };
      try {
        return { machine, ...(await findOn(fleet, machine, own, reader)) };
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        unanswered.push(machine);
        return { machine, found: [] };
      }
    }),
  );
  const limit = hitsWanted(params);
  return {
    page: (count = limit) => ({
      ...interleave(answers, count, limit),
      indexing: answers.find(({ indexing }) => indexing)?.indexing,
      unanswered: unanswered.length > 0 ? unanswered.toSorted() : undefined,
    }),
  };
}

function interleave(answers: Answer[], count: number, limit: number): Pick<SearchPage, "hits" | "nextCursor"> {
  const lists = answers.map(({ machine, found }) => ({ machine, found, taken: 0 }));
  const hits: SearchHit[] = [];
  // A blank has no time, and so is stepped over first.
  const timeOf = ({ found, taken }: (typeof lists)[number]) => Date.parse(found[taken]?.hit?.time ?? "9999");
  for (;;) {
    const [next] = lists.filter(({ found, taken }) => taken < found.length).sort((a, b) => timeOf(b) - timeOf(a));
    const hit = next?.found[next.taken]?.hit;
    // A list's spare hit is only there for its cursor.
    if (!next || next.taken === limit || (hit && hits.length === count)) break;
    if (hit) hits.push(hit);
    next.taken++;
  }
  const rest = lists.flatMap(({ machine, found, taken }) => (found[taken] ? `${machine}=${found[taken].cursor}` : []));
  return { hits, nextCursor: rest.join(",") || undefined };
}

async function findOn(fleet: Fleet, machine: string, params: Params, reader?: Chat): Promise<Omit<Answer, "machine">> {
  const { host, remotes } = fleet;
  const offered = fleet.directory.cards.get(machine)?.projects ?? [];
  const projects = await matching(fleet, offered, readFilters(host, params).project);
  if (projects.length === 0) return { found: [] };
  const own = reader && remotes.of(sessionOf(host, reader).project);
  const clones = offered.filter(({ remote }) => own !== undefined && remote === own);
  const tags = reader && [...tagsInReach(host, reader), ...clones.map(({ path }) => tag("project", path))];
  const body = { params: { ...params, project: undefined }, projects: projects.map(({ path }) => path), tags };
  const { found, indexing } = await fleet.carrier.live.call(machine, SEARCH, body, PATIENCE_MS);

  // Whose chat a hit is in, and whether the reader may see it, is for this host's own records to say.
  const { allows } = scopeOf(host, reader);
  const shown = found.slice(0, hitsWanted(params) + 1).map(({ cursor, hit }) => {
    const chat = behind(host, hit.chat)?.chat;
    if (chat?.machine !== machine || !allows(chat)) return { cursor };
    const { uri: session, agent, project } = sessionOf(host, chat);
    const facts = { chat: chat.uri, isDefaultChat: isDefaultChat(host, chat), title: titleOf(host, chat) };
    return { cursor, hit: { ...hit, ...facts, session, agent, project, machine } };
  });
  return { found: shown, indexing };
}

/** A filter is a name, or the path of a project here, which stands for every clone of it. */
async function matching({ remotes }: Fleet, offered: MachineCard["projects"], filter: string | undefined) {
  if (!filter) return offered;
  const wanted = isAbsolute(filter) && existsSync(filter) ? await remotes.read(filter) : undefined;
  return offered.filter(({ path, remote }) => {
    const clone = remote && remotes.projectWith(remote);
    const isNamed = [path, clone].some((each) => each && projectKeys(each)[1] === filter);
    return isNamed || (wanted !== undefined && remote === wanted);
  });
}

/** Each machine that has more, with its own cursor. */
function parseCursor(cursor: string | undefined): Map<string, string> | undefined {
  if (cursor === undefined) return undefined;
  const entries = cursor.split(",").map((part) => {
    const [, machine, own] = /^([a-z\d-]+)=(.+)$/.exec(part) ?? [];
    if (!machine || !own) throw invalid("That cursor did not come from a search. Start again without one.");
    return [machine, own] as const;
  });
  return new Map(entries);
}
