// Getting deleted rows out of the files that may still hold them.
import { existsSync, statSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import type { Database } from "./database.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Connection, copyOf } from "./upgrade.ts";

/** Deletes sessions and chats from the copies that upgrades have kept. */
export function eraseFromCopies(database: Database, ids: string[]): void {
  inEachCopy(database, (copy) => {
    for (const table of ["chats", "sessions"]) {
      copy.prepare(`DELETE FROM ${table} WHERE id IN (SELECT value FROM json_each(?))`).run(JSON.stringify(ids));
    }
  });
}

/**
 * SQLite zeroes a deleted row, but not the pieces that it left behind when it moved that row between pages. Only
 * writing the file afresh does. False if the files are too large for that now, or another program is reading them.
 */
export function rebuild(database: Database, maxBytes: number): boolean {
  const bytes = [database.file, ...copiesOf(database)].reduce((sum, file) => sum + statSync(file).size, 0);
  if (bytes > maxBytes) return false;
  inEachCopy(database, (copy) => copy.exec("VACUUM"));
  database.run("VACUUM");
  return database.emptyWal();
}

const copiesOf = ({ file }: Database): string[] =>
  MIGRATIONS.map((_, version) => copyOf(file, version)).filter((copy) => existsSync(copy));

function inEachCopy(database: Database, work: (copy: Connection) => void): void {
  for (const file of copiesOf(database)) {
    const copy = new DatabaseSync(file);
    try {
      copy.exec("PRAGMA journal_mode = DELETE; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON");
      work(copy);
    } finally {
      copy.close();
    }
  }
}
