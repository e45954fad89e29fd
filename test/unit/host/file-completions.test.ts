import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { FileCompletions } from "../../../src/host/resources/completions.ts";
import { OffLimits } from "../../../src/host/resources/off-limits.ts";
import { writeFile } from "../../support/host/sandbox.ts";
import { tempFolder } from "../temp-folder.ts";

/** A folder that is no repository, and holds the data folder. */
function completing(names: string[]) {
  const cwd = tempFolder();
  for (const name of [...names, "data/token"]) writeFile(join(cwd, name), "");
  const clock = { nowMs: 0, now: () => clock.nowMs, after: () => () => {} };
  const completions = new FileCompletions({ clock }, new OffLimits(join(cwd, "data")));
  const complete = (query: string) => completions.complete({ cwd, project: cwd }, query);
  return { cwd, clock, complete, paths: async (query: string) => (await complete(query)).map(({ path }) => path) };
}

test("a small folder is offered as it is now, without the data folder", async () => {
  const { cwd, complete, paths } = completing(["src/a b.ts"]);
  expect(await complete("")).toEqual([
    { path: "src", uri: pathToFileURL(join(cwd, "src")).href, isDirectory: true },
    { path: "src/a b.ts", uri: pathToFileURL(join(cwd, "src/a b.ts")).href, isDirectory: false },
  ]);
  writeFile(join(cwd, "new"), "");
  expect(await paths("new")).toEqual(["new"]);
  expect(await paths("token")).toEqual([]);
});

test("a large folder offers no deleted file, and a new one after a moment", async () => {
  const { cwd, clock, paths } = completing(Array.from({ length: 5000 }, (_, index) => `file${index}`));
  expect(await paths("file")).toHaveLength(50);
  rmSync(join(cwd, "file4999"));
  writeFile(join(cwd, "new"), "");
  expect([await paths("file4999"), await paths("new")]).toEqual([[], []]);
  clock.nowMs += 10_000;
  await expect.poll(() => paths("new"), { timeout: 30_000 }).toEqual(["new"]);
});
