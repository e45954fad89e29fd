// A year of history, written in a minute: a real host runs one turn, and its rows are copied with other ids and words.
import { copyFileSync, existsSync, linkSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { prompt } from "../../src/client/index.ts";
import { tagsOf } from "../../src/host/search/entries.ts";
import { Database } from "../../src/store/database.ts";
import { mergeSegments } from "../../src/store/search-edit.ts";
import { firstIdAt } from "../../src/store/search-index.ts";
import { openStore } from "../../src/store/store.ts";
import type { Sandbox } from "../../test/support/host/sandbox.ts";
import { openSession } from "../load/clients.ts";
import { promptFor } from "../load/host-process.ts";
import { withHost } from "./hosts.ts";
import type { Prose } from "./prose.ts";

export const TURNS_PER_SESSION = 100;
const PROJECTS = 20;
const YEAR_MS = 365 * 24 * 3600_000;
const FILE = "hostler.db";
/** These are committed a few turns at a time, as a host would, which leaves the index in as many segments. */
const RECENT = { sessions: 40, turnsPerCommit: 20 };
const MODEL_PROMPT = promptFor({ text: "{reply}", deltaBytes: 100 }, "{title}");

/** Fills `folder`, unless it has been filled before. Returns the function that gives the store to a sandbox. */
export async function writeStore(folder: string, prose: Prose, sessions: number) {
  const file = join(folder, FILE);
  if (!existsSync(file)) {
    const projects = Array.from({ length: PROJECTS }, (_, index) => join(folder, `project-${index}`));
    for (const project of projects) mkdirSync(project, { recursive: true });
    await writeModel(`${file}.draft`, projects[0]!);
    multiply(`${file}.draft`, prose, sessions, projects);
    renameSync(`${file}.draft`, file);
  }
  return (sandbox: Sandbox) => linkSync(file, join(sandbox.data, FILE));
}

function writeModel(file: string, project: string): Promise<void> {
  return withHost(async ({ client, host, sandbox }) => {
    await prompt(client, (await openSession(client, project)).chat, MODEL_PROMPT);
    await host.stop();
    copyFileSync(join(sandbox.data, FILE), file);
  });
}

function multiply(file: string, prose: Prose, sessions: number, projects: string[]): void {
  const database = new Database(file);
  for (const setting of ["journal_mode = MEMORY", "synchronous = OFF", "foreign_keys = OFF", "cache_size = -400000"]) {
    database.rows(`PRAGMA ${setting}`);
  }
  const store = openStore(database);
  const model = takeModel(database);
  database.run("CREATE TEMP TABLE batch (ordinal, turn, task, at, entry, title, message, reply)");
  const firstMs = Date.now() - YEAR_MS;
  const stepMs = Math.floor(YEAR_MS / sessions / TURNS_PER_SESSION);

  database.run("BEGIN");
  for (let index = 0; index < sessions; index++) {
    const [title, project] = [prose.words(5), prose.pick(projects)];
    const turns = Array.from({ length: TURNS_PER_SESSION }, (_, ordinal) => {
      const atMs = firstMs + (index * TURNS_PER_SESSION + ordinal) * stepMs;
      // Ids that rise are written much faster than random ones, and are no faster to find.
      const id = (kind: number) => `${kind}0000000-0000-4000-8000-${atMs.toString(16).padStart(12, "0")}`;
      const texts = [ordinal === 0 ? title : "", prose.words(10), prose.words(30)];
      return { atMs, row: [ordinal, id(1), id(2), new Date(atMs).toISOString(), firstIdAt(atMs), ...texts] };
    });
    const last = turns.at(-1)!;
    const names = { session: prose.uuid(), chat: prose.uuid(), title, project };
    const { session, chat } = JSON.parse(
      fill(model.records, { ...names, ordinal: last.row[0], task: last.row[2], at: last.row[3] }),
    );
    store.sessions.save(session, last.atMs);
    store.chats.save(chat);
    const spent = { inputTokens: 1e5, outputTokens: 1e4, cacheReadTokens: 0, costUsd: 1, costUnknown: false };
    store.usage.add(last.atMs, { tree: chat.id, project, agent: session.agent, model: "m-1" }, spent);

    const isRecent = index >= sessions - RECENT.sessions;
    while (turns.length > 0) {
      const rows = turns.splice(0, isRecent ? RECENT.turnsPerCommit : TURNS_PER_SESSION).map(({ row }) => row);
      addTurns(database, model.turn, names, tagsOf({ session, chat }).join(" "), rows);
      if (!isRecent && index % 100 !== 99) continue;
      mergeSegments(database, isRecent ? 0 : 1e9);
      for (const sql of ["COMMIT", "BEGIN"]) database.run(sql);
    }
  }
  database.run(
    "INSERT OR IGNORE INTO search_vocabulary SELECT value FROM json_each(?)",
    JSON.stringify(prose.vocabulary),
  );
  database.run("COMMIT");
  database.close();
}

type Names = Record<string, unknown>;
const fill = (text: string, names: Names) => text.replace(/"{(ordinal)}"|{(\w+)}/g, (_, a, b) => `${names[a ?? b]}`);

/** Empties the database, and returns its rows with `{names}` in place of all that differs between turns. */
function takeModel(database: Database) {
  const [row] = database.rows<Record<string, string>>(
    `SELECT sessions.id AS session, chats.id AS chat, turns.id AS turn, turns.task_id AS task,
       sessions.record ->> 'project' AS project, json_object(
         'session', json(sessions.record), 'chat', json(chats.record)) AS records,
       origin, head, part, tasks.record AS terms, task_members.record AS member
     FROM sessions, chats, turns, parts, tasks, task_members`,
  );
  const open = (column: string) =>
    ["session", "chat", "turn", "task", "project"]
      .reduce((text, name) => text.replaceAll(row![name]!, `{${name}}`), row![column]!)
      .replaceAll(JSON.stringify(MODEL_PROMPT), '"{message}"')
      .replaceAll('"ordinal":0', '"ordinal":"{ordinal}"')
      .replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "{at}");
  const tables = "sessions chats turns parts tasks task_members usage search_entries search_words search_backlog";
  for (const table of tables.split(" ")) database.run(`DELETE FROM ${table}`);
  const turn = Object.fromEntries(["origin", "head", "part", "terms", "member"].map((name) => [name, open(name)]));
  return { records: open("records"), turn };
}

function addTurns(database: Database, model: Record<string, string>, names: Names, tags: string, rows: unknown[][]) {
  const columns = Array.from({ length: 8 }, (_, at) => `value ->> ${at}`).join();
  database.run(`INSERT INTO batch SELECT ${columns} FROM json_each(?)`, JSON.stringify(rows));
  /** The SQL for one of the model's texts, with each turn's own values. */
  const text = (name: string) => {
    const pieces = model[name]!.replace('"{ordinal}"', "{ordinal}").replaceAll("'", "''");
    return `'${pieces.replace(/{(\w+)}/g, (_, key) => `' || ${key === "chat" ? "?1" : key} || '`)}'`;
  };
  for (const sql of [
    `turns SELECT ?1, ordinal, turn, 0, task, ${text("origin")}, NULL, ${text("head")}`,
    `parts SELECT ?1, ordinal, 0, ${text("part")}`,
    `tasks SELECT task, ${text("terms")}`,
    `task_members SELECT task, ?1, ${text("member")}`,
    "search_entries SELECT entry, ?1, ordinal",
  ]) {
    database.run(`INSERT INTO ${sql} FROM batch`, String(names.chat));
  }
  database.run(
    "INSERT INTO search_words (rowid, title, message, reply, tool, tags) SELECT entry, title, message, reply, '', ? FROM batch",
    tags,
  );
  for (const table of ["batch", "search_backlog"]) database.run(`DELETE FROM ${table}`);
}
