// A released format's database, and what its host showed of it. Paths in both start at a made-up root.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { DatabaseSync } from "@photostructure/sqlite";
import type { Sandbox } from "../support/host/sandbox.ts";
import type { Shown } from "./populate.ts";

const FIXTURES = join(import.meta.dirname, "../fixtures/data");
const ROOT = "/fixture-root";

export const keptFormats = (): string[] => readdirSync(FIXTURES);

export function keepFixture(sandbox: Sandbox, shown: Shown): string {
  const file = join(sandbox.data, "hostler.db");
  const version = moveRoot(file, sandbox.root, ROOT);
  const bytes = readFileSync(file);
  assert(!bytes.includes(sandbox.root), "a path of this machine is left in the database");
  const folder = join(FIXTURES, `format-${version}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "hostler.db.gz"), gzipSync(bytes, { level: 9 }));
  writeFileSync(join(folder, "shown.json.gz"), gzipSync(JSON.stringify(shown).replaceAll(sandbox.root, ROOT)));
  return folder;
}

export function unpackFixture(format: string, sandbox: Sandbox): Shown {
  const read = (name: string) => gunzipSync(readFileSync(join(FIXTURES, format, name)));
  const file = join(sandbox.data, "hostler.db");
  writeFileSync(file, read("hostler.db.gz"));
  moveRoot(file, ROOT, sandbox.root);
  mkdirSync(join(sandbox.root, "folder"));
  return JSON.parse(read("shown.json.gz").toString().replaceAll(ROOT, sandbox.root));
}

/** Returns the format. The file is rebuilt, so that no free page holds an old path. */
function moveRoot(file: string, from: string, to: string): number {
  const database = new DatabaseSync(file);
  const columns =
    database.prepare(`SELECT t.name AS tableName, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.schema = 'main' AND c.type = 'TEXT' AND t.name NOT LIKE 'sqlite%'`);
  for (const { tableName, name } of columns.all()) {
    const sql = `UPDATE "${tableName}" SET "${name}" = replace("${name}", ?1, ?2) WHERE instr("${name}", ?1)`;
    database.prepare(sql).run(from, to);
  }
  database.exec("VACUUM");
  const version = database.prepare("PRAGMA user_version").get().user_version;
  database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  return version;
}
