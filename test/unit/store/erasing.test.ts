// What SQLite leaves of deleted rows in a real file, and that none of it is left in the end.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../../src/store/database.ts";
import { Eraser } from "../../../src/store/erasing.ts";
import { SearchEdit } from "../../../src/store/search-edit.ts";
import { tempFolder } from "../temp-folder.ts";

const NOTES = "CREATE TABLE notes (owner INTEGER, text TEXT); CREATE INDEX by_text ON notes (owner % 3, text)";
const OWNERS = 40;
const running = new AbortController().signal;
const noReaders = async () => {};

function open(migrations?: string[]) {
  const database = new Database(join(tempFolder(), "test.db"), migrations);
  onTestFinished(() => database.close());
  let seed = 1;
  const below = (bound: number) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
  const holds = (text: string) => ["", "-wal"].some((ending) => readFileSync(database.file + ending).includes(text));
  return { database, below, holds };
}

/** The notes of the odd owners, which shared pages with the others, are deleted. */
function withDeletedNotes() {
  const { database, below, holds } = open([NOTES]);
  database.run("PRAGMA cache_size = 10000");
  const add = (owner: number) =>
    database.run("INSERT INTO notes VALUES (?, ?)", owner, (owner % 2 ? "dead " : "live ").repeat(1 + below(120)));
  database.transaction(() => Array.from({ length: 6000 }, () => add(below(OWNERS))));
  for (let owner = 1; owner < OWNERS; owner += 2) database.run("DELETE FROM notes WHERE owner = ?", owner);
  database.emptyWal();
  expect(holds("dead")).toBe(true);
  return { database, below, holds, add, eraser: new Eraser(database) };
}

test("a sweep leaves no piece of a deleted row, and harms no other, while every page is being rewritten", async () => {
  const { database, below, holds, add, eraser } = withDeletedNotes();
  const count = () => database.value<number>("SELECT count(*) FROM notes WHERE text LIKE 'live %'")!;
  let expected = count();
  const write = () =>
    database.transaction(() => {
      database.run("UPDATE notes SET text = upper(text) WHERE rowid % 7 = ?", below(7));
      for (let step = 0; step < 50; step++, expected++) add(2 * below(OWNERS));
    });
  let next = setImmediate(function again() {
    write();
    next = setImmediate(again);
  });

  const isDone = await eraser.sweep(running, async () => write()).finally(() => clearImmediate(next));
  write();

  expect([isDone, holds("dead"), count()]).toEqual([true, false, expected]);
  expect(database.value("PRAGMA integrity_check")).toBe("ok");
});

test("a sweep waits for another program's reading to end, and can be stopped", async () => {
  const { database, holds, add, eraser } = withDeletedNotes();
  const other = new DatabaseSync(database.file, { readOnly: true });
  add(0);
  other.exec("BEGIN; PRAGMA user_version");
  expect(await eraser.sweep(running, noReaders)).toBe(false);
  other.close();

  expect([await eraser.sweep(AbortSignal.abort(), noReaders), holds("dead")]).toEqual([false, true]);
  expect([await eraser.sweep(running, noReaders), holds("dead")]).toEqual([true, false]);
  database.run("UPDATE notes SET text = upper(text)");
  expect(holds("dead"), "written back from the cache").toBe(false);
});

test("a database that someone has given auto_vacuum is not written to", async () => {
  const { database, eraser } = withDeletedNotes();
  database.run("PRAGMA auto_vacuum = FULL");
  database.run("VACUUM");

  await expect(eraser.sweep(running, noReaders)).rejects.toThrow("auto_vacuum is on");
  expect(database.value("PRAGMA integrity_check")).toBe("ok");
});

test("no removed word stays as the key of a page of the search index, and the others are still found", async () => {
  const { database, below, holds } = open();
  const entries = Array.from({ length: 400 }, (_, ordinal) => ({
    place: { chat: "chat", ordinal },
    words: Array.from({ length: 40 }, () => `${below(30)}${ordinal % 2 ? "dead" : "live"}${below(9999)}`),
  }));
  const change = (work: (edit: SearchEdit) => void) =>
    database.transaction(() => {
      const edit = new SearchEdit(database);
      work(edit);
      edit.finish();
    });
  const keys = () => database.value("SELECT count(*) FROM search_words_idx WHERE instr(CAST(term AS TEXT), 'dead')");
  for (const { place, words } of entries) {
    change((edit) => edit.add(place, 1, { title: "", message: words.join(" "), reply: "", tool: "" }, ["@tag"]));
  }
  expect(keys()).toBeGreaterThan(0);

  for (const { place } of entries) if (place.ordinal % 2) change((edit) => edit.remove(place));
  await new Eraser(database).sweep(running, noReaders);

  expect([holds("dead"), database.value("PRAGMA integrity_check")]).toEqual([false, "ok"]);
  const kept = entries.flatMap(({ place, words }) => (place.ordinal % 2 ? [] : words));
  const isFound = (word: string) =>
    database.value("SELECT 1 FROM search_words WHERE search_words MATCH ?", `"${word}"`);
  expect(kept.filter((word) => !isFound(word))).toEqual([]);
});
