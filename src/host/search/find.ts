// Answers a search. Matches are taken newest first in batches, and ranked within each, so cost does not grow with history.
import { setImmediate as nextTick } from "node:timers/promises";
import { invalid } from "../../protocol/errors.ts";
import type { ParamsOf } from "../../protocol/messages.ts";
import type { SearchHit, SearchPage } from "../../protocol/requests/history.ts";
import type { Chat } from "../../store/records.ts";
import { firstIdAt, timeOfId } from "../../store/search-index.ts";
import { isWithinReach } from "../delegation/authority.ts";
import { readFilters } from "../history-filters.ts";
import type { Host } from "../host.ts";
import { FIELDS, type Source, sourceAt, tag, tagsInReach } from "./entries.ts";
import { type Expressions, expressionsFor, parseQuery, type Term } from "./query.ts";
import { ranked } from "./ranking.ts";
import { excerpt } from "./snippets.ts";

const BATCH_ENTRIES = 200;
const DEFAULT_HITS = 20;
const MOST_HITS = 100;

/** A batch is the matches below the id `before`. */
interface Position {
  before: number;
  offset: number;
}

export interface Findings {
  /** The page that holds the first `count` hits, or all of them. */
  page(count?: number): SearchPage;
}

export interface Found {
  hit: SearchHit;
  /** Of a page that starts with this hit. */
  cursor: string;
}

/** What may be found. A turn has one tag of each list, which spares `allows` most of the others. */
export interface Scope {
  tags: string[][];
  allows: (chat: Chat) => boolean;
}

type Params = ParamsOf<"x-hostler/search">;

export const hitsWanted = ({ limit = DEFAULT_HITS }: Params): number => Math.min(limit, MOST_HITS);

export const scopeOf = (host: Host, reader?: Chat): Scope => ({
  tags: reader ? [tagsInReach(host, reader)] : [],
  allows: (target) => !reader || isWithinReach(host, reader, { kind: "read", target }),
});

/** With a `reader`, it finds only what that chat may read without asking. */
export async function find(host: Host, params: Params, reader?: Chat): Promise<Findings> {
  if (host.fleet) return host.fleet.relay.search(params, reader);
  const { found, indexing } = await findHere(host, params, scopeOf(host, reader));
  return {
    page: (count = hitsWanted(params)) => ({
      hits: found.slice(0, count).map(({ hit }) => hit),
      nextCursor: found[count]?.cursor,
      indexing,
    }),
  };
}

/** Finds one more than is wanted, if there are that many. */
export async function findHere(
  host: Host,
  params: Params,
  scope: Scope,
): Promise<{ found: Found[]; indexing?: SearchPage["indexing"] }> {
  const { project, agent, sinceMs, untilMs } = readFilters(host, params);
  const start = parseCursor(params.cursor) ?? { before: firstIdAt(untilMs), offset: 0 };
  const terms = parseQuery(params.query);
  if (terms.length === 0) return { found: [] };

  const indexing = await host.search.catchUp();
  const tags = [...scope.tags, project && [tag("project", project)], agent && [tag("agent", agent)]];
  const expressions = expressionsFor(host.store.search, terms, tags.filter(Array.isArray));
  const found: Found[] = [];
  for await (const { entry, at } of matches(host, expressions, terms, firstIdAt(sinceMs), start)) {
    const place = host.store.search.placeOf(entry.id);
    const source = place && sourceAt(host, place);
    const hit = source && scope.allows(source.chat) && hitFor(source, entry.id, terms);
    if (hit && found.push({ hit, cursor: `hits-${at.before}-${at.offset}` }) > hitsWanted(params)) break;
    await nextTick();
  }
  return { found, indexing };
}

async function* matches(host: Host, { quick, whole }: Expressions, terms: Term[], from: number, start: Position) {
  let { before, offset } = start;
  const batchOf = (expression: string) => host.store.search.matching(expression, from, before, BATCH_ENTRIES);
  for (;;) {
    let batch = await batchOf(quick);
    // A list that ends must not pass for all that there is.
    if (whole && batch.length < BATCH_ENTRIES) batch = await batchOf(whole);
    const [newest, oldest] = [batch[0], batch.at(-1)];
    if (!newest || !oldest) return;
    for (const [index, entry] of ranked(batch, terms).entries()) {
      // Naming the batch by its newest entry keeps later pages the same while more turns end.
      if (index >= offset) yield { entry, at: { before: newest.id + 1, offset: index } };
    }
    if (batch.length < BATCH_ENTRIES) return;
    [before, offset] = [oldest.id, 0];
  }
}

/** Read from the turn itself, so nothing that was deleted shows, however far the index lags. */
function hitFor({ chat, session, ordinal, turn, texts }: Source, id: number, terms: Term[]): SearchHit | undefined {
  const snippets = FIELDS.flatMap((field) => {
    const found = excerpt(texts[field], terms);
    return found ? { field, ...found } : [];
  });
  if (snippets.length === 0) return undefined;
  return {
    session: session.uri,
    chat: chat.uri,
    isDefaultChat: session.defaultChat === chat.id,
    title: chat.state.title || session.state.title,
    agent: session.agent,
    project: session.project,
    turn: turn && snippets.some(({ field }) => field !== "title") ? { id: turn.id, number: ordinal + 1 } : undefined,
    time: new Date(timeOfId(id)).toISOString(),
    snippets,
  };
}

function parseCursor(cursor: string | undefined): Position | undefined {
  if (cursor === undefined) return undefined;
  const [, before, offset] = /^hits-(\d{1,16})-(\d{1,3})$/.exec(cursor) ?? [];
  if (!before) throw invalid("That cursor did not come from a search. Start again without one.");
  return { before: Number(before), offset: Number(offset) };
}
