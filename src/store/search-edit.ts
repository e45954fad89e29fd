import type { Database } from "./database.ts";
import { firstIdAt, IDS_PER_MS, type IndexedWords, type TurnPlace } from "./search-index.ts";
import { replaceKeysFrom } from "./search-keys.ts";
import { Table } from "./table.ts";

/** A merge of the index's segments keeps up if it writes a page for this many characters. */
const CHARACTERS_PER_MERGED_PAGE = 200;

/** The changes to the search index within one transaction, which ends with `finish`. */
export class SearchEdit extends Table {
  readonly #added = new Set<string>();
  /** Other entries may still have them. */
  readonly #removed = new Set<string>();
  #characters = 0;

  add({ chat, ordinal }: TurnPlace, atMs: number, words: IndexedWords, tags: string[]): void {
    const id = freeId(this.database, firstIdAt(atMs));
    const texts = [words.title, words.message, words.reply, words.tool];
    this.database.run("INSERT INTO search_entries VALUES (?, ?, ?)", id, chat, ordinal);
    this.database.run(
      "INSERT INTO search_words (rowid, title, message, reply, tool, tags) VALUES (CAST(? AS INTEGER), ?, ?, ?, ?, ?)",
      id,
      ...texts,
      tags.join(" "),
    );
    const text = texts.join(" ");
    this.#characters += text.length + tags.join(" ").length;
    for (const word of wordsOf(text)) {
      this.#added.add(word);
      this.#removed.delete(word);
    }
  }

  /** Returns how many characters the entry had. */
  remove({ chat, ordinal }: TurnPlace): number {
    const { database } = this;
    const id = database.value<number>("SELECT id FROM search_entries WHERE chat_id = ? AND ordinal = ?", chat, ordinal);
    if (id === undefined) return 0;
    const entry = "FROM search_words WHERE rowid = CAST(? AS INTEGER)";
    const text = database.value<string>(`SELECT concat_ws(' ', title, message, reply, tool) ${entry}`, id) ?? "";
    database.run(`DELETE ${entry}`, id);
    database.run("DELETE FROM search_entries WHERE id = ?", id);
    for (const word of wordsOf(text)) this.#removed.add(word);
    return text.length;
  }

  finish(): void {
    const { database } = this;
    database.run("INSERT OR IGNORE INTO search_vocabulary SELECT value FROM json_each(?)", listOf(this.#added));
    const gone = database.values<string>(
      `DELETE FROM search_vocabulary WHERE word IN (SELECT value FROM json_each(?)
       WHERE NOT EXISTS (SELECT 1 FROM search_words WHERE search_words MATCH '"' || value || '"')) RETURNING word`,
      listOf(this.#removed),
    );
    mergeSegments(database, this.#characters);
    // Only the merge has made FTS5 write out the removals.
    if (gone.length > 0) replaceKeysFrom(database, gone);
  }
}

/** FTS5 by itself would save up this work, and then do a tenth of a second of it in one commit. */
export function mergeSegments(database: Database, addedCharacters: number): void {
  const pages = 16 + Math.ceil(addedCharacters / CHARACTERS_PER_MERGED_PAGE);
  database.run("INSERT INTO search_words (search_words, rank) VALUES ('merge', CAST(? AS INTEGER))", pages);
}

function freeId(database: Database, from: number): number {
  const sql = "SELECT max(id) FROM search_entries WHERE id BETWEEN ? AND ?";
  for (let first = from; ; first += IDS_PER_MS) {
    const last = first + IDS_PER_MS - 1;
    const taken = database.value<number | null>(sql, first, last) ?? first - 1;
    if (taken < last) return taken + 1;
  }
}

const wordsOf = (text: string): string[] => text.match(/[^ ]+/g) ?? [];
const listOf = (words: Set<string>): string => JSON.stringify([...words]);
