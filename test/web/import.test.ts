// Conversations on their way in from an agent's own CLI, back to it, and out to a file.
import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostForTest } from "../support/host/index.ts";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";

test("the first run offers an import, which reports its problems; a session then goes back and out", async () => {
  const host = await hostForTest();
  const folder = join(host.sandbox.home, ".claude/projects/-project");
  mkdirSync(folder, { recursive: true });
  const transcript = (prompt: string, tail = "") => {
    const common = { cwd: host.sandbox.root, timestamp: "2026-03-04T05:06:07.000Z" };
    const records = [
      { ...common, type: "user", uuid: "a", parentUuid: null, message: { content: prompt } },
      {
        ...common,
        type: "assistant",
        uuid: "b",
        parentUuid: "a",
        message: { content: [{ type: "text", text: "Ja" }] },
      },
    ];
    const id = randomUUID();
    const file = join(folder, `${id}.jsonl`);
    writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join("") + tail);
    return { id, file };
  };
  const whole = transcript("Übersetze src/app.ts");
  transcript("Speed up the build", '{"type":"us\n');
  const doomed = transcript("Rename the billing tables");

  const page = await openPage(host);
  await page.getByText("3 conversations from your agents’ own CLIs").waitFor();
  await screenshots(page, "welcome-import");
  await page.getByRole("link", { name: "Import…" }).click();
  const start = page.getByRole("button", { name: "Import 3 conversations" });
  await start.waitFor();
  rmSync(doomed.file);
  await start.click();

  await page.getByText("Imported 2 of 3 conversations, with 2 new turns.").waitFor();
  const problems = await page.getByRole("list", { name: "Problems" }).innerText();
  expect(problems).toContain("Left out line 3: cut off, or not JSON.");
  expect(problems).toContain("Rename the billing tables");
  const open = page.getByRole("listitem", { name: "Übersetze" }).getByRole("link", { name: "Open" });
  await open.waitFor();
  await expectAccessible(page);
  await screenshots(page, "import");
  await open.click();

  const choose = async (name: string) => {
    await page.getByRole("button", { name: "Session actions" }).click();
    await page.getByRole("menuitem", { name }).click();
  };
  await choose("Continue in the agent’s CLI");
  await page.getByRole("dialog").getByText(`claude --resume ${whole.id}`).waitFor();
  await expectAccessible(page);
  await screenshots(page, "own-cli");
  await page.keyboard.press("Escape");

  const exported = async (format: string) => {
    await choose("Export session");
    await page.getByRole("radio", { name: format }).check();
    await screenshots(page, "export");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Download" }).click(),
    ]);
    return readFileSync(await download.path(), "utf8");
  };
  expect(await exported("Markdown")).toMatch(/^# .*Übersetze/);
  expect(JSON.parse(await exported("JSON")).sessions[0].chats[0].turns[0].message.text).toBe("Übersetze src/app.ts");
});
