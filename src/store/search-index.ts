import type { SearchField } from "../protocol/requests/history.ts";
import type { ChatId } from "../protocol/identity.ts";
import { Errand } from "./schema/search.ts";
import type { SideReader } from "./side-reader.ts";
import { Table } from "./table.ts";

/** An entry's id is its time, so that ids run in the order of time and a span of dates is a range of them. */
export const IDS_PER_MS = 64;
const LATEST_MS = Date.UTC(5000, 0);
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

export interface Entry extends IndexedWords {
  id: number;
}

export const firstIdAt = (ms: number): number => Math.min(Math.max(ms, 0), LATEST_MS) * IDS_PER_MS;
export const timeOfId = (id: number): number => Math.floor(id / IDS_PER_MS);

/** The full-text index, and the list of what it has yet to take in or give up. */
export class SearchIndex extends Table {
  #reader: SideReader | undefined;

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

  /**
   * The newest entries with ids from `from` up to `before` that match an FTS5 expression. To find that common words
   * never stand together, FTS5 reads every use of them, so nothing else is made to wait for it.
   */
  async matching(expression: string, from: number, before: number, limit: number): Promise<Entry[]> {
    const { SideReader } = await import("./side-reader.ts");
    const start = (field: SearchField) => `substr(${field}, 1, ${RANKED_CHARACTERS}) AS ${field}`;
    // FTS5 seeks only to a bound that is an integer, and the driver binds a large number as a float.
    return (this.#reader ??= new SideReader(this.database.file)).rows(
      `SELECT rowid AS id, title, ${start("message")}, ${start("reply")}, ${start("tool")} FROM search_words
       WHERE search_words MATCH ? AND rowid >= CAST(? AS INTEGER) AND rowid < CAST(? AS INTEGER)
       ORDER BY rowid DESC LIMIT ?`,
      expression,
      from,
      before,
      limit,
    );
  }

  /** Resolves once no earlier `matching` reads the database, or holds any of it in memory. */
  async release(): Promise<void> {
    await this.#reader?.rest();
  }

  /** Absent if the entry has been removed. */
  placeOf(id: number): TurnPlace | undefined {
    return this.database.rows<TurnPlace>("SELECT chat_id AS chat, ordinal FROM search_entries WHERE id = ?", id)[0];
  }

  /** The shortest of the longer words that start with `prefix`, which puts "tests" and "testing" before identifiers. */
  completions(prefix: string, limit: number): string[] {
    return this.database.values(
      `SELECT word FROM search_vocabulary WHERE word > ?1 AND word < ?1 || char(1114111)
       ORDER BY length(word), word LIMIT ?2`,
      prefix,
      limit,
    );
  }
}
