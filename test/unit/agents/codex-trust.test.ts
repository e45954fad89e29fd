import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { trustParams } from "../../../src/agents/codex/trust.ts";
import { tempFolder } from "../temp-folder.ts";

test("in a folder that only Codex trusts, instructions are read from plain files alone", async () => {
  const root = tempFolder();
  const cwd = join(root, "package");
  mkdirSync(join(root, ".git"));
  mkdirSync(join(cwd, "AGENTS.md"), { recursive: true });
  writeFileSync(join(root, "AGENTS.md"), "Be brief.");
  const layers = [{ name: { dotCodexFolder: join(root, ".codex") }, config: {} }];

  const { developerInstructions } = await trustParams({ cwd, trusted: false }, {}, layers);

  expect(developerInstructions).toBe(`# Instructions from ${join(root, "AGENTS.md")}\n\nBe brief.`);
});
