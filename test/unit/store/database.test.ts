import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../../src/store/database.ts";
import { lockFolder } from "../../../src/store/folder-lock.ts";
import { tempFolder } from "../temp-folder.ts";

const FIRST = "CREATE TABLE notes (text TEXT)";
const SECOND = "ALTER TABLE notes ADD COLUMN pinned INTEGER DEFAULT 0";

function fileWithNote(migrations: string[]): { folder: string; file: string } {
  const folder = tempFolder();
  const file = join(folder, "test.db");
  const database = new Database(file, migrations);
  database.run("INSERT INTO notes (text) VALUES (?)", "kept");
  database.close();
  return { folder, file };
}

const contentsOf = (folder: string) =>
  readdirSync(folder).map((name) => [name, hash("sha256", readFileSync(join(folder, name)))]);

test("an older format is migrated, and keeps its rows", () => {
  const { file } = fileWithNote([FIRST]);
  const database = new Database(file, [FIRST, SECOND]);
  expect(database.rows("SELECT * FROM notes")).toEqual([{ text: "kept", pinned: 0 }]);
  expect(database.value("PRAGMA user_version")).toBe(2);
  database.close();
});

test("a migration that fails leaves the old format whole", () => {
  const { file } = fileWithNote([FIRST]);
  expect(() => new Database(file, [FIRST, SECOND, "NOT SQL"])).toThrow();
  const database = new Database(file, [FIRST]);
  database.run("INSERT INTO notes VALUES ('unlocked')");
  expect(database.values("SELECT text FROM notes")).toEqual(["kept", "unlocked"]);
  database.close();
});

test("a newer format is refused, and no file changes", () => {
  const { folder, file } = fileWithNote([FIRST, SECOND]);
  const before = contentsOf(folder);
  expect(() => new Database(file, [FIRST])).toThrow(/newer Hostler \(format 2; this one reads up to 1\)/);
  expect(contentsOf(folder)).toEqual(before);
});

test("a transaction that throws stores nothing", () => {
  const database = new Database(":memory:", [FIRST]);
  const work = () => {
    database.run("INSERT INTO notes VALUES ('lost')");
    throw new Error("refused");
  };
  expect(() => database.transaction(work)).toThrow("refused");
  expect(database.rows("SELECT * FROM notes")).toEqual([]);
});

test("a transaction that reads first still waits for another program's brief lock", async () => {
  const { file } = fileWithNote([FIRST]);
  const database = new Database(file, [FIRST]);
  database.run("PRAGMA busy_timeout = 60000");
  const script = `const other = new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]);
    other.exec("BEGIN IMMEDIATE"); console.log(); setTimeout(() => other.close(), 100)`;
  const other = spawn(process.execPath, ["-e", script, file]);
  const exited = once(other, "exit");
  await once(other.stdout, "data");

  database.transaction(() => database.run("INSERT INTO notes VALUES (?)", database.value("SELECT text FROM notes")!));

  expect(database.values("SELECT text FROM notes")).toEqual(["kept", "kept"]);
  await exited;
  database.close();
});

test("a damaged search index is named as damage", () => {
  const database = new Database(join(tempFolder(), "test.db"));
  database.run("INSERT INTO search_words (title) VALUES ('word')");
  database.run("DELETE FROM search_words_data WHERE id > 10");
  expect(() => database.rows("SELECT * FROM search_words('word')")).toThrow(/is damaged \(fts5: corruption/);
  database.close();
});

test("a folder has one holder at a time", () => {
  const folder = tempFolder();
  const unlock = lockFolder(folder)!;
  expect(lockFolder(folder)).toBeUndefined();
  unlock();
  const again = lockFolder(folder);
  expect(again).toBeDefined();
  again!();
});

test("a full disk is named, and keeps every write out until there is room for real work", () => {
  const folder = tempFolder();
  const database = new Database(join(folder, "test.db"));
  const store = (key: string, length: number) =>
    database.run("INSERT INTO facts VALUES (?, ?)", key, "x".repeat(length));
  const full = `The disk that holds ${folder} is full, so nothing can be stored. Free some space.`;
  database.run(`PRAGMA max_page_count = ${database.value<number>("PRAGMA page_count")! + 10}`);

  expect(() => database.transaction(() => store("large", 100_000))).toThrow(full);
  expect(() => store("small", 1)).toThrow(full);
  expect(() => database.retry()).toThrow(full);
  expect(database.fault?.kind).toBe("diskFull");

  database.run("PRAGMA max_page_count = 1000");
  database.retry();
  store("later", 100_000);
  expect([database.fault, database.values("SELECT key FROM facts")]).toEqual([undefined, ["later"]]);
  database.close();
});
