import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { makeWorkFolder } from "../../../src/config/work-folder.ts";
import { writeFile } from "../../support/host/sandbox.ts";
import { tempFolder } from "../temp-folder.ts";

test("a new work folder takes the place of those of a dead process, and of no other", async () => {
  const parent = tempFolder();
  const { pid: dead } = spawnSync("true");
  const kept = [`shell-${process.ppid}-abcdef`, `other-${dead}-abcdef`, `shell-${dead}-notes.txt`];
  for (const name of [...kept, `shell-${dead}-abcdef`]) writeFile(join(parent, name, "file"), "");

  const folder = await makeWorkFolder(parent, "shell");

  expect(readdirSync(parent).sort()).toEqual([...kept, basename(folder)].sort());
});
