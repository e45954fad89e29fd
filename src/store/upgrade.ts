// Taking a database to the current format, with a copy kept from before.
import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import type { DatabaseSync } from "@photostructure/sqlite";

export type Connection = InstanceType<typeof DatabaseSync>;

export const copyOf = (file: string, version: number): string => `${file}.format-${version}`;

/** Writes the database, as it is at one moment, into an empty file. */
export const copyInto = (connection: Connection, file: string): void =>
  void connection.prepare("VACUUM INTO ?").run(file);

/** A kill at any moment leaves the old format or the new one, and never a copy that only seems whole. */
export function upgrade(connection: Connection, file: string, migrations: readonly string[], version: number): void {
  if (version > 0) keepCopy(connection, copyOf(file, version));
  // Format 1 left the text of deleted rows in its free pages.
  if (version === 1) connection.exec("VACUUM");
  connection.exec("BEGIN");
  for (const migration of migrations.slice(version)) connection.exec(migration);
  connection.exec(`PRAGMA user_version = ${migrations.length}; COMMIT`);
  // Puts the new version into the file's header, where an older release looks for it.
  if (version > 0) connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
}

function keepCopy(connection: Connection, copy: string): void {
  const draft = `${copy}.new`;
  const descriptor = openSync(draft, "w", 0o600);
  try {
    rmSync(`${draft}-journal`, { force: true });
    copyInto(connection, draft);
    fsyncSync(descriptor);
  } catch (error) {
    rmSync(draft);
    throw error;
  } finally {
    closeSync(descriptor);
  }
  renameSync(draft, copy);
}
