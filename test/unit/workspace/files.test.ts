import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { ChangeBatch } from "../../../src/host/resources/change-batch.ts";
import { decode, encode } from "../../../src/workspace/files/encoding.ts";
import { listFiles } from "../../../src/workspace/files/file-list.ts";
import { rankPaths } from "../../../src/workspace/files/ranking.ts";
import { Watcher } from "../../../src/workspace/files/watcher.ts";
import { Git } from "../../../src/workspace/git/git.ts";
import { Sandbox, writeFile } from "../../support/host/sandbox.ts";

const SEEDED = { seed: 1, numRuns: 300 };

function sandboxForTest(): Sandbox {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  return sandbox;
}

test("any bytes survive the wire", () => {
  const text = fc.string({ unit: "binary" }).map((each) => Buffer.from(each));
  const bytes = fc.oneof(
    text,
    fc.uint8Array().map((each) => Buffer.from(each)),
  );
  const property = fc.property(bytes, fc.constantFrom("utf-8", "base64"), (data, requested) => {
    const sent = encode({ data }, requested);
    expect(decode(sent.data, sent.encoding)).toEqual(data);
  });
  fc.assert(property, SEEDED);
});

describe("ranking", () => {
  const PATHS = [
    ".github/host.yml",
    "docs/ghost.md",
    "hot/sort.c",
    "src",
    "src/host",
    "src/host/turns.ts",
    "src/host/ledger/mirror.ts",
    "src/hostler.ts",
    "test/Host.ts",
    "README.md",
  ];

  test.each([
    ["host", ["src/host", "test/Host.ts", ".github/host.yml", "src/hostler.ts", "docs/ghost.md", "src/host/turns.ts"]],
    ["", ["src", "README.md"]],
    ["src/", ["src/host", "src/hostler.ts", "src/host/turns.ts"]],
    ["./HOST/t", ["src/host/turns.ts"]],
    ["ledmir", ["src/host/ledger/mirror.ts"]],
  ])("%j puts %j first", (query, expected) => {
    expect(rankPaths(PATHS, query, expected.length)).toEqual(expected);
  });

  test("a limit only cuts the full ranking short, whatever the order of the paths", () => {
    const word = fc.string({ unit: fc.constantFrom("a", "b", "/", "."), maxLength: 6 });
    const property = fc.property(fc.uniqueArray(word), word, fc.integer({ min: 1, max: 5 }), (paths, query, limit) => {
      expect(rankPaths(paths, query, limit)).toEqual(rankPaths(paths.toReversed(), query, 1000).slice(0, limit));
    });
    fc.assert(property, SEEDED);
  });
});

describe("listing", () => {
  test("in a repository: what git does not ignore, from the folder down", async () => {
    const sandbox = sandboxForTest();
    const root = sandbox.project({ ".gitignore": "*.log\nbuild\n", "app/src/é.c": "", other: "" });
    for (const name of ["app/new", "app/debug.log", "app/build/out"]) writeFile(join(root, name), "");
    const list = (folder: string) => listFiles(folder, new Git(folder, { env: sandbox.env, trusted: false }));
    expect((await list(join(root, "app"))).sort()).toEqual(["new", "src", "src/é.c"]);
    expect(await list(join(root, "app/build"))).toEqual(["out"]);
  });

  test("elsewhere: all but hidden folders, node_modules and what links lead to", async () => {
    const folder = sandboxForTest().folder();
    for (const name of [".env", ".cache/a", "node_modules/a", "sub/a"]) writeFile(join(folder, name), "");
    symlinkSync(".", join(folder, "loop"));
    expect((await listFiles(folder, undefined)).sort()).toEqual([".env", "loop", "sub", "sub/a"]);
    rmSync(folder, { recursive: true });
    expect(await listFiles(folder, undefined)).toEqual([]);
  });
});

test("a watch that would pass the budget is refused, and gives back what it took", async () => {
  const root = sandboxForTest().folder();
  for (let index = 0; index < 30; index++) writeFile(join(root, `${index}/file`), "");
  const budget = { paths: 20 };
  const quiet = { isOffLimits: () => false, onChange() {}, onError() {} };
  const watcher = new Watcher({ root, recursive: true, includes: [], excludes: [], budget, ...quiet });
  await expect(watcher.ready).rejects.toThrow(/too much to watch/);
  await watcher.close();
  expect(budget.paths).toBe(20);
});

test.each([
  [["added", "updated"], "added"],
  [["added", "deleted"], undefined],
  [["deleted", "added"], "updated"],
  [["updated", "deleted"], "deleted"],
  [["deleted", "added", "deleted"], "deleted"],
])("the changes %j amount to %s", (types, expected) => {
  const batch = new ChangeBatch();
  for (const type of types) batch.add("a", type);
  expect(batch.take(10)).toEqual(expected ? [["a", expected]] : []);
});
