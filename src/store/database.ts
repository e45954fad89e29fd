import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { MEGABYTE } from "../protocol/sizes.ts";
import { DamagedRecord, StorageError, storageErrorOf } from "./faults.ts";
import { refuseNewerFormat, versionInHeader } from "./file-header.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Connection, upgrade } from "./upgrade.ts";

type Value = string | number | null | Uint8Array;

const LOCK_WAIT_MS = 2000;
const WAIT_FOR_LOCKS = `PRAGMA busy_timeout = ${LOCK_WAIT_MS}`;
/** NORMAL loses nothing when the process is killed, and needs no sync for each commit. */
const SETTINGS = `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON;
  PRAGMA secure_delete = ON; PRAGMA journal_size_limit = ${8 * MEGABYTE}`;

/** The driver really closes a connection only when its last statement has been collected. */
const KEPT_STATEMENTS: object[] = [];

/** One SQLite connection, in the current format, with its statements prepared once. */
export class Database {
  readonly file: string;
  /** Called in the middle of the statement that failed. */
  onFault: (fault: StorageError) => void = () => {};
  readonly #connection: Connection;
  readonly #statements = new Map<string, ReturnType<Connection["prepare"]>>();
  readonly #identity: string;
  #fault: StorageError | undefined;

  constructor(file: string, migrations: readonly string[] = MIGRATIONS) {
    this.file = file;
    refuseNewerFormat(file, versionInHeader(file), migrations.length);
    // Defensive, it could neither replace the keys of the search index nor get past a damaged schema.
    this.#connection = new DatabaseSync(file, { defensive: false, timeout: LOCK_WAIT_MS });
    try {
      const version = this.value<number>("PRAGMA user_version") ?? 0;
      refuseNewerFormat(file, version, migrations.length);
      this.#exec(SETTINGS);
      if (version < migrations.length) this.#watched(() => upgrade(this.#connection, file, migrations, version));
      // A restored backup gets its log only when it is next read, and the log is part of its identity.
      this.#exec("PRAGMA foreign_keys = ON; PRAGMA user_version");
    } catch (error) {
      this.#release();
      throw error;
    }
    this.#identity = identityOf(file);
  }

  /** From a failure of the machine until `retry` succeeds, every write throws this. Reads go on. */
  get fault(): StorageError | undefined {
    return this.#fault;
  }

  /** Returns how many rows it changed. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.#watched(() => this.#prepare(sql).run(...values)).changes);
  }

  rows<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#watched(() => this.#prepare(sql).all(...values) as Row[]);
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
    return this.values<string>(sql, ...values).map((json) => parseRecord<T>(json));
  }

  record<T>(sql: string, ...values: Value[]): T | undefined {
    return this.records<T>(sql, ...values)[0];
  }

  transaction<T>(work: () => T): T {
    // SQLite waits for the lock only at the start. Later, even a reader's moment with it would fail the write.
    this.run(this.#fault ? "BEGIN" : "BEGIN IMMEDIATE");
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

  /** Each commit in `work` returns only when it, and all before it, would survive a power cut. */
  synced<T>(work: () => T): T {
    this.checkPresence();
    this.#exec("PRAGMA synchronous = FULL");
    try {
      return work();
    } finally {
      this.#exec("PRAGMA synchronous = NORMAL");
    }
  }

  /** Returns only when all that has been committed would survive a power cut. */
  sync(): void {
    // SQLite syncs only for a commit that changes something.
    this.synced(() => this.run("INSERT OR REPLACE INTO facts VALUES ('synced', random())"));
  }

  /** SQLite goes on writing into a file that has been deleted, and reports success. */
  checkPresence(): void {
    if (identityOf(this.file) !== this.#identity) this.#fail(new StorageError("missing", this.file, ""));
  }

  /** Moves the log into the database and empties it. False if another program is reading from it. */
  emptyWal(): boolean {
    if (this.#fault) throw this.#fault;
    this.#exec("PRAGMA busy_timeout = 0");
    try {
      return this.value("PRAGMA wal_checkpoint(TRUNCATE)") === 0;
    } finally {
      this.#exec(WAIT_FOR_LOCKS);
    }
  }

  /** Clears a fault if there is room for real work again, and not just for one more row. Otherwise it throws. */
  retry(): void {
    if (this.#fault?.isLasting) throw this.#fault;
    this.#fault = undefined;
    this.#exec("PRAGMA query_only = OFF; PRAGMA busy_timeout = 0");
    try {
      this.transaction(() => {
        this.run("INSERT INTO facts VALUES ('probe', hex(zeroblob(?)))", MEGABYTE / 2);
        this.run("DELETE FROM facts WHERE key = 'probe'");
      });
    } finally {
      this.#exec(WAIT_FOR_LOCKS);
    }
  }

  close(): void {
    try {
      // The driver puts off the real close, and so SQLite's own checkpoint, until its statements are collected.
      if (!this.#fault) this.emptyWal();
    } catch {
      // All that was committed is in the log, where the next start finds it.
    }
    this.#release();
  }

  #release(): void {
    // The driver would keep the lock of a failed upgrade until it really closes.
    if (this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
    if (this.#fault?.kind === "damaged") this.#forbidLastCheckpoint();
    this.#statements.clear();
    this.#connection.close();
  }

  /**
   * The last connection to close writes the log into the database, damaged or not, and the driver has no switch for
   * that. But an attached database closes after the main one, and a read-only one cannot write.
   */
  #forbidLastCheckpoint(): void {
    try {
      this.#connection.exec("PRAGMA writable_schema = ON");
      this.#connection.prepare("ATTACH ? AS last").run(`${pathToFileURL(this.file).href}?mode=ro`);
    } catch {
      KEPT_STATEMENTS.push(...this.#statements.values());
    }
  }

  #exec(sql: string): void {
    this.#watched(() => this.#connection.exec(sql));
  }

  #watched<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const fault = storageErrorOf(error, this.file);
      if (!fault) throw error;
      throw this.#fail(fault);
    }
  }

  #fail(fault: StorageError): StorageError {
    if (this.#fault && (this.#fault.isLasting || !fault.isLasting)) return this.#fault;
    this.#fault = fault;
    this.#connection.exec("PRAGMA query_only = ON");
    this.onFault(fault);
    return fault;
  }

  #prepare(sql: string) {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }
}

export function parseRecord<T>(json: string): T {
  try {
    return JSON.parse(json) as T;
  } catch {
    throw new DamagedRecord();
  }
}

const identityOf = (file: string): string =>
  [file, `${file}-wal`].map((each) => statSync(each, { throwIfNoEntry: false })?.ino).join();
