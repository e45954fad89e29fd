import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { MIGRATIONS } from "./migrations.ts";

type Connection = InstanceType<typeof DatabaseSync>;
type Value = string | number | null | Uint8Array;

const USER_VERSION_OFFSET = 60;

/** One SQLite connection, in the current format, with its statements prepared once. */
export class Database {
  readonly #connection: Connection;
  readonly #statements = new Map<string, ReturnType<Connection["prepare"]>>();

  constructor(file: string, migrations: readonly string[] = MIGRATIONS) {
    refuseNewerFormat(file, versionInHeader(file), migrations.length);
    this.#connection = new DatabaseSync(file);
    try {
      const version = this.value<number>("PRAGMA user_version") ?? 0;
      refuseNewerFormat(file, version, migrations.length);
      // NORMAL loses nothing when the process is killed, and needs no fsync for each commit.
      this.#connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA busy_timeout = 2000");
      if (version < migrations.length) this.#migrate(migrations, version);
      this.#connection.exec("PRAGMA foreign_keys = ON");
    } catch (error) {
      this.#connection.close();
      throw error;
    }
  }

  run(sql: string, ...values: Value[]): void {
    this.#prepare(sql).run(...values);
  }

  rows<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  /** The first column of each row. */
  values<T>(sql: string, ...values: Value[]): T[] {
    return this.rows<Record<string, T>>(sql, ...values).map((row) => Object.values(row)[0] as T);
  }

  value<T>(sql: string, ...values: Value[]): T | undefined {
    return this.values<T>(sql, ...values)[0];
  }

  /** The first column of each row, parsed as JSON. */
  records<T>(sql: string, ...values: Value[]): T[] {
    return this.values<string>(sql, ...values).map((json) => JSON.parse(json) as T);
  }

  record<T>(sql: string, ...values: Value[]): T | undefined {
    return this.records<T>(sql, ...values)[0];
  }

  transaction<T>(work: () => T): T {
    this.run("BEGIN");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      // SQLite has already rolled back after some errors, such as a full disk.
      if (this.#connection.isTransaction) this.run("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    // The driver puts off the real close, and so SQLite's own checkpoint, until its statements are collected.
    this.#connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    this.#statements.clear();
    this.#connection.close();
  }

  #migrate(migrations: readonly string[], version: number): void {
    this.transaction(() => {
      for (const migration of migrations.slice(version)) this.#connection.exec(migration);
      this.#connection.exec(`PRAGMA user_version = ${migrations.length}`);
    });
    // Puts the new version into the file's header, where an older release looks for it.
    if (version > 0) this.#connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  #prepare(sql: string) {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }
}

/** Whether SQLite failed because of what is in a file. The driver gives a statement's error no code, only its words. */
export function isDamage(error: unknown): boolean {
  return error instanceof Error && /file is not a database|disk image is malformed/.test(error.message);
}

/** Read without SQLite, which writes beside a database even to read it. */
function versionInHeader(file: string): number {
  if (!existsSync(file)) return 0;
  const header = Buffer.alloc(USER_VERSION_OFFSET + 4);
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, header);
  } finally {
    closeSync(descriptor);
  }
  return header.toString("latin1").startsWith("SQLite format 3") ? header.readInt32BE(USER_VERSION_OFFSET) : 0;
}

function refuseNewerFormat(file: string, version: number, newestKnown: number): void {
  if (version <= newestKnown) return;
  throw new Error(
    `${file} was written by a newer Hostler (format ${version}; this one reads up to ${newestKnown}). ` +
      "Upgrade Hostler, or use another data folder.",
  );
}
