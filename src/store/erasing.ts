// Getting deleted rows out of the files that may still hold them.
import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { MEGABYTE } from "../protocol/sizes.ts";
import type { Database } from "./database.ts";
import { keptDescriptor } from "./descriptors.ts";
import { MIGRATIONS } from "./migrations.ts";
import { PageFile } from "./page-file.ts";
import { type Connection, copyOf } from "./upgrade.ts";

/** About where SQLite would empty the log by itself. */
const MAX_WAL_BYTES = 4 * MEGABYTE;

export class Eraser {
  readonly #database: Database;
  readonly #wal: string;
  /** While it is reading, every write stays in the log, and no program can change the database file. */
  #freezer: Connection | undefined;

  constructor(database: Database) {
    this.#database = database;
    this.#wal = `${database.file}-wal`;
  }

  /** How much a sweep reads. */
  get bytes(): number {
    return [this.#database.file, ...this.#copies()].reduce((sum, file) => sum + statSync(file).size, 0);
  }

  /** Deletes sessions and chats from the copies that upgrades have kept. */
  removeFromCopies(ids: string[]): void {
    for (const file of this.#copies()) {
      const copy = new DatabaseSync(file);
      try {
        copy.exec("PRAGMA journal_mode = DELETE; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON");
        for (const table of ["chats", "sessions"]) {
          copy.prepare(`DELETE FROM ${table} WHERE id IN (SELECT value FROM json_each(?))`).run(JSON.stringify(ids));
        }
      } finally {
        copy.close();
      }
    }
  }

  /** As the database's own, which would take a running sweep for another program. */
  emptyWal(): boolean {
    if (!this.#freezer) return this.#database.emptyWal();
    // A gap that has yet to be swept can get into any page that is written, since SQLite renumbers pages.
    const pages = this.#pages();
    const written = pages.pagesIn(this.#wal);
    this.#thaw();
    if (!this.#freeze()) return false;
    pages.zeroGaps(written);
    this.#database.run("PRAGMA shrink_memory"); // or it would write its cached gaps back
    return true;
  }

  /**
   * Zeroes the gap of every page, while writes go on. False if it was stopped, or another program is reading.
   * `restReaders` resolves once this process has no other reader.
   */
  async sweep(signal: AbortSignal, restReaders: () => Promise<void>): Promise<boolean> {
    const catchUp = async () => {
      await restReaders();
      return this.#freezer !== undefined && !signal.aborted && this.emptyWal();
    };
    try {
      await restReaders();
      if (signal.aborted || !this.#freeze()) return false;
      const pages = this.#pages();
      for await (const numbers of pages.untidyPages()) {
        if (!this.#freezer || signal.aborted || this.#database.fault) return false;
        pages.zeroGaps(numbers);
        if (statSync(this.#wal).size > MAX_WAL_BYTES && !(await catchUp())) return false;
      }
      if (!(await catchUp())) return false;
    } finally {
      this.#thaw();
    }
    await this.#pages().sync();
    for (const copy of this.#copies()) await sweepCopy(copy, signal);
    return !signal.aborted;
  }

  #freeze(): boolean {
    this.#database.checkPresence();
    if (!this.#database.emptyWal()) return false;
    const reader = new DatabaseSync(this.#database.file, { readOnly: true });
    try {
      reader.exec("BEGIN; PRAGMA user_version");
      // Only a reader that began on an empty log holds back every checkpoint.
      if (statSync(this.#wal).size === 0) this.#freezer = reader;
    } finally {
      if (!this.#freezer) reader.close();
    }
    return this.#freezer !== undefined;
  }

  #thaw(): void {
    this.#freezer?.close();
    this.#freezer = undefined;
  }

  #pages(): PageFile {
    return new PageFile(keptDescriptor(this.#database.file, "r+"));
  }

  #copies(): string[] {
    return MIGRATIONS.map((_, version) => copyOf(this.#database.file, version)).filter((copy) => existsSync(copy));
  }
}

async function sweepCopy(file: string, signal: AbortSignal): Promise<void> {
  const descriptor = openSync(file, "r+");
  try {
    const pages = new PageFile(descriptor);
    for await (const numbers of pages.untidyPages()) {
      if (signal.aborted) return;
      pages.zeroGaps(numbers);
    }
    await pages.sync();
  } finally {
    closeSync(descriptor);
  }
}
