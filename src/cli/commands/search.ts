import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { harmless, oneLine } from "../../client/harmless.ts";
import {
  type Client,
  formatAge,
  type HistoryFilters,
  type ParamsOf,
  type SearchHit,
  type Snippet,
  snippetPieces,
} from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { filterHint, historyFilters } from "../history-filters.ts";
import { note, paint, printJson, shorten } from "../output.ts";

const DEFAULT_HITS = 20;
const MAX_TITLE_LENGTH = 60;
const INDEXING_POLL_MS = 1000;

const { stdout } = process;

export function main(options: HostOptions & HistoryFilters & { limit?: number; json?: boolean }, words: string[]) {
  return withHost(options, async (client) => {
    const { limit = DEFAULT_HITS } = options;
    const params = { ...historyFilters(options), query: words.join(" ") };
    let page = await whenIndexed(client, { ...params, limit });
    const hits = page.hits;
    while (page.nextCursor !== undefined && hits.length < limit) {
      const next = { ...params, limit: limit - hits.length, cursor: page.nextCursor };
      page = await client.request("x-hostler/search", next);
      hits.push(...page.hits);
    }

    if (options.json) return printJson(hits);
    if (hits.length === 0) return note(`No matches.${filterHint(options)}`, "dim");
    stdout.write(hits.map(render).join("\n"));
    if (page.nextCursor !== undefined) note("There are more. Raise --limit, or narrow the search.", "dim");
  });
}

/** A command cannot add to its answer later, as a page can, so it waits for a whole index. */
async function whenIndexed(client: Client, params: ParamsOf<"x-hostler/search">) {
  let page = await client.request("x-hostler/search", params);
  if (page.indexing === "underWay") note("Waiting for older conversations to be indexed…", "dim");
  while (page.indexing === "underWay") {
    await sleep(INDEXING_POLL_MS);
    page = await client.request("x-hostler/search", params);
  }
  if (page.unanswered) {
    note(`These machines did not answer, and were not searched: ${page.unanswered.join(", ")}.`, "yellow");
  }
  if (page.indexing) note("Some turns could not be indexed, and were not searched. See `hostler status`.", "yellow");
  return page;
}

function render({ session, chat, isDefaultChat, title, agent, project, turn, time, snippets }: SearchHit): string {
  const head = `${shortId(isDefaultChat ? session : chat)}  ${shorten(title, MAX_TITLE_LENGTH)}`;
  const facts = [turn && `turn ${turn.number}`, agent, basename(project), formatAge(time)].filter(Boolean).join(", ");
  const lines = [
    `${paint(stdout, "bold", oneLine(head))}  ${paint(stdout, "dim", oneLine(`(${facts})`))}`,
    ...snippets
      .filter(({ field }) => field !== "title" || snippets.length === 1)
      .map((snippet) => `  ${paint(stdout, "dim", `${snippet.field}:`)} ${highlighted(snippet)}`),
  ];
  return `${lines.join("\n")}\n`;
}

function highlighted(snippet: Snippet): string {
  return snippetPieces(snippet)
    .map(({ text, isMatch }) => (isMatch ? paint(stdout, "yellow", harmless(text)) : harmless(text)))
    .join("");
}
