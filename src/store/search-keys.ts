// FTS5 finds each page of its index by a key, which is the start of the page's first word and may be all of it.
// `secure-delete` takes a word off its page, but leaves that key. The tables are described in sqlite.org/fts5.html.
import type { Database } from "./database.ts";

/** Every term of the main index begins with "0". */
const KEYS_FROM_WORDS = `
  WITH RECURSIVE segments(id) AS (
    SELECT min(segid) FROM search_words_idx
    UNION SELECT (SELECT min(segid) FROM search_words_idx WHERE segid > id) FROM segments WHERE id NOT NULL
  ), words(term) AS MATERIALIZED (SELECT CAST('0' || value AS BLOB) FROM json_each(?))
  SELECT segid AS segment, keys.term AS key,
    (SELECT block FROM search_words_data WHERE id = (segid << 37) + (pgno >> 1)) AS page
  FROM segments CROSS JOIN words CROSS JOIN search_words_idx AS keys ON segid = segments.id
    AND keys.term = (SELECT max(term) FROM search_words_idx WHERE segid = segments.id AND term <= words.term)
  WHERE length(keys.term) > 1 AND keys.term = substr(words.term, 1, length(keys.term))`;

interface PageKey {
  segment: number;
  key: Uint8Array;
  /** Null if a merge that is under way has already taken it. */
  page: Uint8Array | null;
}

/** Gives each page whose key came from one of these words, which have left the index, its first word of now. */
export function replaceKeysFrom(database: Database, words: string[]): void {
  const row = "WHERE segid = ? AND term = ?";
  for (const { segment, key, page } of database.rows<PageKey>(KEYS_FROM_WORDS, JSON.stringify(words))) {
    const term = page && firstTermOf(Buffer.from(page));
    if (term) database.run(`UPDATE search_words_idx SET term = ? ${row}`, term, segment, key);
    else database.run(`DELETE FROM search_words_idx ${row}`, segment, key);
  }
}

/** A page's header says where its footer is, and the footer begins with where the first term is. */
function firstTermOf(page: Buffer): Buffer | undefined {
  const footer = page.readUInt16BE(2);
  if (footer >= page.length) return undefined;
  const length = varintAt(page, varintAt(page, footer).value);
  return page.subarray(length.end, length.end + length.value);
}

function varintAt(bytes: Buffer, start: number): { value: number; end: number } {
  for (let [value, at] = [0, start]; ; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte & 127);
    if (byte < 128) return { value, end: at + 1 };
  }
}
