// The commands with which an agent looks at sessions, models and changes.
import { oneLine } from "../../client/harmless.ts";
import type { ChangeScope, HistoryFilters } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { usageError } from "../exit.ts";
import { historyFilters } from "../history-filters.ts";
import { type ModelRow, printModels } from "../model-table.ts";
import { note, print, printJson, printTable } from "../output.ts";
import type { AgentTools } from "./agent-tools.ts";

interface ListOptions {
  all?: boolean;
  agent?: string;
  limit?: number;
  json?: boolean;
}

interface DiffOptions {
  turn?: ChangeScope;
  branch?: boolean;
  uncommitted?: boolean;
  stat?: boolean;
  json?: boolean;
}

export async function ls(tools: AgentTools, { all, limit = Infinity, json }: ListOptions): Promise<void> {
  type Row = { session: string; provider: string; status: string; title?: string };
  const found: Row[] = [];
  for await (const { sessions } of tools.pages<{ sessions: Row[] }>("list_sessions", { includeArchived: all })) {
    if (found.push(...sessions) >= limit) break;
  }
  const rows = found.slice(0, limit);
  if (json) return printJson(rows);
  printTable(
    ["ID", "AGENT", "STATE", "TITLE"],
    rows.map(({ session, provider, status, title = "" }) => [shortId(session), provider, status, title]),
  );
}

export async function models(tools: AgentTools, { agent, json }: ListOptions): Promise<void> {
  type Page = { models: ModelRow[]; unavailable?: { provider: string; problem: string }[] };
  const pages: Page[] = [];
  for await (const page of tools.pages<Page>("list_models", { provider: agent })) pages.push(page);
  const rows = pages.flatMap((page) => page.models);
  if (json) printJson(rows);
  else printModels(rows);
  for (const { provider, problem } of pages[0]?.unavailable ?? []) note(oneLine(`${provider}: ${problem}`));
}

export async function search(tools: AgentTools, options: HistoryFilters & ListOptions, words: string[]): Promise<void> {
  const { project: workspace, agent: provider, since, until } = historyFilters(options);
  const input = { query: words.join(" "), workspace, provider, since, until, limit: options.limit };
  printJson(await tools.data("search_sessions", input));
}

export async function show(
  tools: AgentTools,
  { turns }: { turns?: number },
  session: string | undefined,
): Promise<void> {
  if (session === undefined) throw usageError("In an agent's shell, name the session. `hostler ls` lists them.");
  printJson(await tools.data("get_session_context", { session, detail: "digest", transcriptLimit: turns }));
}

/** With no target, it shows the agent's own changes. */
export async function diff(tools: AgentTools, options: DiffOptions, session: string | undefined): Promise<void> {
  const scope = options.branch ? "branch" : options.uncommitted ? "uncommitted" : undefined;
  const input = { session, scope, turn: options.turn && turnNumber(options.turn) };
  if (options.stat || options.json) return listFiles(tools, input, options);
  type Page = { diff: string; tooLargeToShow?: string[] };
  for await (const page of tools.pages<Page>("get_changes", { ...input, diff: true })) {
    // A patch must reach a pipe unchanged.
    if (process.stdout.isTTY) print(page.diff);
    else process.stdout.write(page.diff);
    if (page.tooLargeToShow) {
      note(oneLine(`Left out, as too large or needing an untrusted git filter: ${page.tooLargeToShow.join(", ")}.`));
    }
  }
}

async function listFiles(tools: AgentTools, input: object, { json }: DiffOptions): Promise<void> {
  type Row = { status: string; path: string; added?: number; removed?: number };
  const files: Row[] = [];
  for await (const page of tools.pages<{ files: Row[] }>("get_changes", input)) files.push(...page.files);
  if (json) return printJson({ files });
  const cells = files.map(({ status, path, added = 0, removed = 0 }) => [status, `+${added} -${removed}`, path]);
  printTable(["STATUS", "LINES", "FILE"], cells);
}

function turnNumber(scope: ChangeScope): number {
  if (scope.kind === "turn" && /^\d+$/.test(scope.turnId)) return Number(scope.turnId);
  throw usageError("In an agent's shell, --turn takes only a turn's number.");
}
