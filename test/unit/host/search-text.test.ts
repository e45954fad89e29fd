// Typed text against a real FTS5 index: what is found, and what is shown of it.
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { snippetPieces } from "../../../src/client/index.ts";
import { expressionsFor, parseQuery } from "../../../src/host/search/query.ts";
import { excerpt } from "../../../src/host/search/snippets.ts";
import { foldedWords } from "../../../src/host/search/words.ts";
import { Database } from "../../../src/store/database.ts";
import { SearchEdit } from "../../../src/store/search-edit.ts";
import { SearchIndex } from "../../../src/store/search-index.ts";
import { tempFolder } from "../temp-folder.ts";

const seeded = { seed: 7, numRuns: 300 };

/** Gives what is marked in `text` when `query` finds it, and nothing when it does not. */
function searcher() {
  const database = new Database(join(tempFolder(), "search.db"));
  const index = new SearchIndex(database);
  onTestFinished(() => index.release().then(() => database.close()));
  const place = { chat: "chat", ordinal: 0 };
  const search = async (text: string, query: string): Promise<string[] | undefined> => {
    const edit = new SearchEdit(database);
    edit.remove(place);
    edit.add(place, 1, { title: "", message: foldedWords(text).join(" "), reply: "", tool: "" }, ["@tag"]);
    edit.finish();
    const terms = parseQuery(query);
    const { quick } = expressionsFor(index, terms, []);
    if (terms.length === 0 || (await index.matching(quick, 0, 1000, 1)).length === 0) return;
    const snippet = excerpt(text, terms)!;
    expect(snippet.text.length).toBeLessThan(210);
    const pieces = snippetPieces(snippet);
    expect(pieces.map((piece) => piece.text).join("")).toBe(snippet.text);
    return pieces.filter(({ isMatch }) => isMatch).map((piece) => piece.text);
  };
  return Object.assign(search, { index, database });
}

const CASES: [text: string, query: string, marked?: string[]][] = [
  ["use foo-bar here", "foo-bar", ["foo-bar"]],
  ["bar then foo", "foo-bar"],
  ["bar then foo", "foo bar", ["bar", "foo"]],
  ["only foo", "foo bar"],
  ["the connection was reset", '"connection reset"'],
  ["Connection\n  reset by peer", "“connection reset”", ["Connection reset"]],
  ["the connection was reset", '"connection reset', ["connection", "reset"]],
  ["it doesn’t work", "doesn't", ["doesn’t"]],
  ["see /repo/src/store/turns.ts:40", "src/store/turns.ts", ["src/store/turns.ts"]],
  [String.raw`C:\work\app.ts`, "work/app.ts", [String.raw`work\app.ts`]],
  ["MAX_RETRY_COUNT = 3", "max_retry", ["MAX_RETRY"]],
  ["call parseConfigFile()", "parseconfig", ["parseConfigFile"]],
  ["tests and testing", "test", ["tests", "testing"]],
  ["tests and testing", '"test"'],
  ["a contest", "test"],
  ["good", "go"],
  ["this OR that", "OR", ["OR"]],
  ["cats", "cats OR dogs"],
  ["do NOT stand NEAR it", "NOT NEAR(it)", ["NOT", "NEAR it"]],
  ["title: draft", "title:draft*", ["title: draft"]],
  ["git push --force", "--force", ["force"]],
  ["anything", "@tag"],
  ["written in C++ and C", "c++", ["C++"]],
  ["written in C", "c#"],
  ["a ?? b !== c", "!==", ["!=="]],
  ["Café Zürich", "cafe ZURICH", ["Café", "Zürich"]],
  ["cafe\u0301", "café", ["cafe\u0301"]],
  ["Straße İstanbul ΟΔΟΣ", "STRASSE istanbul οδός", ["Straße", "İstanbul", "ΟΔΟΣ"]],
  ["Ｈｏｓｔ ｶﾞｲﾄﾞ", "host ガイド", ["Ｈｏｓｔ", "ｶﾞｲﾄﾞ"]],
  ["shipped🎉👍🏽", "👍", ["👍"]],
  ["shipped🎉", "🚀"],
  ["before\0after", "after\0", ["after"]],
  ["我们需要修复数据库的错误", "修复", ["修复"]],
  ["我们需要修复数据库的错误", "库", ["库"]],
  ["我们需要修复数据库的错误", "复修"],
  ["请修复login页面", "login", ["login"]],
  ["東京でサーバーを再起動した", "サーバー", ["サーバー"]],
  ["ばか", "はか"],
  ["데이터베이스를 고쳤다".normalize("NFD"), "데이터", ["데이터".normalize("NFD")]],
  ["แก้ไขฐานข้อมูล", "ข้อมูล", ["ข้อมูล"]],
  [`${"filler ".repeat(500)}needle${" filler".repeat(500)}`, "needle", ["needle"]],
  [`red ${"filler ".repeat(100)}red fox`, "red fox", ["red", "fox"]],
  ["anything", ' "" * ( '],
];

test("a query finds what a person would expect, and marks it", async () => {
  const search = searcher();
  for (const [text, query, marked] of CASES) expect(await search(text, query), `${query} in ${text}`).toEqual(marked);
});

test("a word finds its plural however many common words start with it", async () => {
  const search = searcher();
  const identifiers = Array.from({ length: 40 }, (_, number) => `testA${number} `.repeat(250)).join("");
  const terms = parseQuery("test");

  await search(`${identifiers} tests`, "test");

  expect(expressionsFor(search.index, terms, []).quick).toContain('"tests"');
});

test("a word stays in the vocabulary for as long as any entry has it", async () => {
  const { index, database } = searcher();
  const inOneEdit = (...steps: [ordinal: number, message?: string][]) => {
    const edit = new SearchEdit(database);
    for (const [ordinal, message] of steps) {
      if (message) edit.add({ chat: "chat", ordinal }, 1, { title: "", message, reply: "", tool: "" }, []);
      else edit.remove({ chat: "chat", ordinal });
    }
    edit.finish();
    return index.completions("her", 10);
  };

  expect(inOneEdit([1, "herons herbs"], [2, "herons hermits"], [3, "heresy"], [3])).toEqual([
    "herbs",
    "herons",
    "hermits",
  ]);
  expect(inOneEdit([2])).toEqual(["herbs", "herons"]);
  expect(inOneEdit([1], [1, "herbs"])).toEqual(["herbs"]);
});

const syntax = fc.constantFrom(...`" ' * ^ : ( ) { } - + , . AND OR NOT NEAR foo 中 \0 \ud800`.split(" "), " ");
const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "grapheme" }), fc.string({ unit: syntax }));

test("any text is a valid query, and finds itself if it has a word", async () => {
  const search = searcher();
  const findsItself = fc.asyncProperty(anyText, anyText, anyText, async (before, text, after) => {
    await search(before, text);
    expect((await search(`${before} ${text} ${after}`, text)) !== undefined).toBe(foldedWords(text).length > 0);
  });
  await fc.assert(findsItself, seeded);
});

test("one or two characters are found anywhere in unspaced text", async () => {
  const search = searcher();
  const character = fc.constantFrom(..."数据库错误東京再起動のをがぎサーバ𠮷");
  const text = fc.array(character, { minLength: 2, maxLength: 400, size: "max" });
  const isFound = fc.asyncProperty(text, fc.nat(), fc.constantFrom(1, 2), async (characters, place, length) => {
    const start = place % (characters.length - 1);
    const word = characters.slice(start, start + length).join("");
    expect((await search(characters.join(""), word))![0]).toContain(word);
  });
  await fc.assert(isFound, { ...seeded, numRuns: 100 });
});
