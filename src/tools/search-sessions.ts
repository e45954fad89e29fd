import * as z from "zod";
import { projectKeys, readFilters } from "../host/history-filters.ts";
import type { Host } from "../host/host.ts";
import { chatAt, linkTo, sessionOf } from "../host/targets.ts";
import { clip } from "../host/text.ts";
import type { SearchHit } from "../protocol/requests/history.ts";
import type { Chat } from "../store/records.ts";
import { cursor, time } from "./input.ts";
import { largestThatFits } from "./result-size.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_HITS = 10;
const MOST_HITS = 30;
const LABEL_CHARACTERS = 120;

const searchInput = z.strictObject({
  query: z.string().max(2000).describe("Words that must all occur in one turn. Quote a phrase."),
  workspace: z.string().max(4096).optional().describe("Only this project, by path or name."),
  everywhere: z.boolean().optional().describe("Search all projects, if the user allows it."),
  provider: z.string().max(200).optional(),
  since: time.optional().describe("ISO 8601, inclusive."),
  until: time.optional().describe("ISO 8601, exclusive."),
  limit: z.int().positive().optional(),
  cursor,
});

type SearchInput = z.infer<typeof searchInput>;

export const searchSessions = defineTool({
  name: "search_sessions",
  title: "Search conversations",
  description: "Search the finished turns and titles of this project's sessions, and of your own tree. Best first.",
  input: searchInput,
  plan: ({ host, caller }, input) => ({
    guard() {
      if (!looksOutside(host, caller(), input)) return undefined;
      const where = input.workspace === undefined ? "all projects" : JSON.stringify(input.workspace);
      return {
        title: `Search the conversations of ${where}?`,
        details: `It is outside this chat's project and tree.\nSearch: ${JSON.stringify(input.query)}`,
        wider: [],
        reach: "unbounded",
      };
    },
    act: () => ({}),
  }),
  async follow({ host, caller }, _outcome, input) {
    const { find } = await import("../host/search/find.ts");
    const { query, workspace: project, provider: agent, since, until, limit = DEFAULT_HITS, cursor } = input;
    const reader = looksOutside(host, caller(), input) ? undefined : caller();
    const params = { query, project, agent, since, until, cursor, limit: Math.min(limit, MOST_HITS) };
    const findings = await find(host, params, reader);
    return largestThatFits(1, params.limit, (count) => {
      const { hits, nextCursor, indexing, unanswered } = findings.page(count);
      const notes = [
        nextCursor && "Pass nextCursor as cursor for more.",
        indexing && "Some turns are not in the index yet.",
        unanswered && `These machines did not answer, and were not searched: ${unanswered.join(", ")}.`,
        hits.length > 0 && "get_session_context reads a hit: pass its turnId as responseTurnId.",
      ];
      return {
        hits: hits.map((hit) => rowOf(host, hit)),
        nextCursor,
        note: notes.filter(Boolean).join(" ") || undefined,
      };
    });
  },
});

function looksOutside(host: Host, caller: Chat, { workspace, everywhere = false }: SearchInput): boolean {
  const { project } = readFilters(host, { project: workspace });
  if (!project) return everywhere;
  return !projectKeys(sessionOf(host, caller).project).includes(project);
}

function rowOf(host: Host, { chat, title, agent, project, machine, turn, time, snippets }: SearchHit) {
  return {
    openLink: linkTo(host, chatAt(host, chat)),
    title: clip(title, LABEL_CHARACTERS),
    provider: agent,
    project,
    machine,
    turn: turn?.number,
    turnId: turn?.id,
    time,
    excerpts: Object.fromEntries(snippets.map(({ field, text }) => [field, text])),
  };
}
