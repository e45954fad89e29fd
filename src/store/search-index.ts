import type { SearchField } from "../protocol/requests/history.ts";
import type { ChatId } from "../protocol/identity.ts";
import { Errand } from "./schema/search.ts";
import { Table } from "./table.ts";

/** An entry's id is its time, so that ids run in the order of time and a span of dates is a range of them. */
const IDS_PER_MS = 64;
const LATEST_MS = Date.UTC(5000, 0);
const VOCABULARY_SCAN_ROWS = 200;
/** Of each field, how much is read to rank an entry. */
const RANKED_CHARACTERS = 20_000;

export interface TurnPlace {
  chat: ChatId;
  ordinal: number;
}

export interface BacklogItem extends TurnPlace {
  errand: (typeof Errand)[keyof typeof Errand];
}

/** Folded words, with a space between each two. */
export type IndexedWords = Record<SearchField, string>;

export interface Entry extends TurnPlace, IndexedWords {
  id: number;
}

export const firstIdAt = (ms: number): number => Math.min(Math.max(ms, 0), LATEST_MS) * IDS_PER_MS;
export const timeOfId = (id: number): number => Math.floor(id / IDS_PER_MS);

/** The full-text index, and the list of what it has yet to take in or give up. */
export class SearchIndex extends Table {
  next(): BacklogItem | undefined {
    const sql = "SELECT errand, chat_id AS chat, ordinal FROM search_backlog ORDER BY 1, 2, 3 LIMIT 1";
    return this.database.rows<BacklogItem>(sql)[0];
  }

  done({ errand, chat, ordinal }: BacklogItem): void {
    const sql = "DELETE FROM search_backlog WHERE errand = ? AND chat_id = ? AND ordinal = ?";
    this.database.run(sql, errand, chat, ordinal);
    if (errand !== Errand.sweep) return;
    this.database.run(
      `INSERT OR IGNORE INTO search_backlog SELECT ?, chat_id, ordinal FROM turns
       WHERE chat_id = ? AND ordinal > ? ORDER BY ordinal LIMIT 1`,
      errand,
      chat,
      ordinal,
    );
  }

  add({ chat, ordinal }: TurnPlace, atMs: number, words: IndexedWords, tags: string[]): void {
    const id = this.#freeId(firstIdAt(atMs));
    this.database.run("INSERT INTO search_entries VALUES (?, ?, ?)", id, chat, ordinal);
    this.database.run(
      "INSERT INTO search_words (rowid, title, message, reply, tool, tags) VALUES (CAST(? AS INTEGER), ?, ?, ?, ?, ?)",
      id,
      words.title,
      words.message,
      words.reply,
      words.tool,
      tags.join(" "),
    );
  }

  /** Returns how many characters the entry had. */
  remove({ chat, ordinal }: TurnPlace): number {
    const id = this.database.value<number>(
      "SELECT id FROM search_entries WHERE chat_id = ? AND ordinal = ?",
      chat,
      ordinal,
    );
    if (id === undefined) return 0;
    const entry = "FROM search_words WHERE rowid = CAST(? AS INTEGER)";
    const size = this.database.value<number>(`SELECT length(title || message || reply || tool) ${entry}`, id);
    this.database.run(`DELETE ${entry}`, id);
    this.database.run("DELETE FROM search_entries WHERE id = ?", id);
    return size ?? 0;
  }

  /** The newest entries with ids from `from` up to `before` that match an FTS5 expression. */
  matching(expression: string, from: number, before: number, limit: number): Entry[] {
    const start = (field: SearchField) => `substr(${field}, 1, ${RANKED_CHARACTERS}) AS ${field}`;
    // FTS5 seeks only to a bound that is an integer, and the driver binds a large number as a float.
    return this.database.rows(
      `SELECT id, chat_id AS chat, ordinal, title, ${start("message")}, ${start("reply")}, ${start("tool")}
       FROM search_words CROSS JOIN search_entries ON id = search_words.rowid
       WHERE search_words MATCH ? AND search_words.rowid >= CAST(? AS INTEGER) AND search_words.rowid < CAST(? AS INTEGER)
       ORDER BY search_words.rowid DESC LIMIT ?`,
      expression,
      from,
      before,
      limit,
    );
  }

  /** The next few indexed words after `after` that start with `prefix`. However common they are, it reads few rows. */
  wordsAfter(after: string, prefix: string): string[] {
    return this.database.values(
      `SELECT DISTINCT term FROM
       (SELECT term FROM search_vocabulary WHERE term >= ? || char(1) AND term <= ? || char(1114111) LIMIT ?)`,
      after,
      prefix,
      VOCABULARY_SCAN_ROWS,
    );
  }

  #freeId(from: number): number {
    const sql = "SELECT max(id) FROM search_entries WHERE id BETWEEN ? AND ?";
    for (let first = from; ; first += IDS_PER_MS) {
      const last = first + IDS_PER_MS - 1;
      const taken = this.database.value<number | null>(sql, first, last) ?? first - 1;
      if (taken < last) return taken + 1;
    }
  }
}
