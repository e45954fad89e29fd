import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { numbered } from "../support/host/repository.ts";
import { expectAccessible, openPage, screenshots, sessionPath } from "../support/web/index.ts";
import { stagedRepository } from "../support/web/repository.ts";
import { stage } from "../support/web/stage.ts";

const CLIENT = `import { sleep } from "./time.ts";

${numbered(12).replaceAll("line", "// note")}
export async function fetchJson(url: string) {
  const response = await fetch(url);
  return response.json();
}
`;
const RETRYING = CLIENT.replace("url: string", "url: string, retries = 3").replace(
  "  return response",
  "  if (!response.ok && retries > 0) {\n    await sleep(200);\n    return fetchJson(url, retries - 1);\n  }\n  return response",
);
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

const file = (page: Page, name: string | RegExp) =>
  page.getByRole("listbox", { name: "Changed files" }).getByRole("option", { name });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const diff = (page: Page) => page.getByRole("region", { name: /^Changes to/ });
const names = (page: Page) => file(page, /./).locator("bdi").allTextContents();

async function pickScope(page: Page, name: string | RegExp) {
  await page.getByRole("button", { name: /^Show changes of/ }).click();
  await page.getByRole("menuitemradio", { name }).click();
}

test("a diff is read, marked and commented on by keyboard, and the agent's reply comes back", async () => {
  const { host, open } = await stagedRepository({ "src/client.ts": CLIENT, "README.md": "# Old\n" });
  const { chat, work } = await open("worktree");
  const place = await work("Add retries", ({ write }) => {
    write("src/client.ts", RETRYING);
    write("README.md", "# <img src=x onerror=alert(1)>\n");
  });
  const page = await openPage(host, sessionPath(chat, "changes"));
  await diff(page).getByText("# <img src=x onerror=alert(1)>").waitFor();

  const list = page.getByRole("listbox", { name: "Changed files" });
  await list.press("Space");
  await page.getByText("1 of 2 reviewed").waitFor();
  await list.press("ArrowDown");
  await diff(page).locator(".diff-code-edit", { hasText: "retries" }).waitFor();
  await button(page, "12 unchanged lines").click();
  await diff(page).getByText("// note 2", { exact: true }).waitFor();

  await button(page, "Comment on line 16").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("Back off instead");
  await screenshots(page, "changes-writing");
  await page.getByRole("textbox", { name: "Comment on line 19" }).press("Control+Enter");
  await button(page, "Send 1 comment").click();

  const turn = await host.turn("Back off instead");
  expect(turn.text).toMatch(/src\/client\.ts.*"startLineNumber":19.*"lineText":"await sleep\(200\);"/);
  const [{ id }] = (await turn.call("listComments", {})).data.comments;
  await turn.call("replyToComment", { commentId: id, text: "It now doubles `delay` each time." });
  place.write(
    "src/client.ts",
    RETRYING.replace("  if (", "  const delay = 200 * 2 ** (3 - retries);\n  if (").replace("200)", "delay)"),
  );
  turn.end();
  const thread = page.getByRole("article", { name: "Comment on line 20" });
  await thread.getByText("It now doubles").waitFor();
  await thread.getByText("The line has changed. It was await sleep(200);").waitFor();
  await expectAccessible(page);
  await screenshots(page, "changes");

  await page.getByRole("radio", { name: "Split" }).check();
  await page.reload();
  const row = diff(page).getByRole("row").filter({ hasText: "retries = 3" });
  await row.getByText("export async function fetchJson(url: string) {").waitFor();
  await file(page, /README.*Reviewed/).waitFor();
  await screenshots(page, "changes-split");
  await button(page, "Resolve").click();
  await page.getByText("Resolved", { exact: true }).waitFor();

  await button(page, "Comment on removed line 16").click();
  await page.getByRole("textbox", { name: "Comment on removed line 16" }).fill("Keep an overload");
  await button(page, "Send now").click();
  expect((await host.turn("Keep an overload")).text).toMatch(/"startLineNumber":16.*removed line.*url: string\) \{/);
});

test("each scope and kind of file is shown, and work is discarded and committed", async () => {
  const { host, repo, open } = await stagedRepository({
    "old.txt": numbered(30),
    "gone.txt": "bye\n",
    "dos.txt": "a\nb\n",
  });
  const { chat, work } = await open();
  await work("First", ({ git, path, write }) => {
    git("mv", "old.txt", "new.txt");
    rmSync(path("gone.txt"));
    write("dos.txt", "a\r\nb\r\n");
  });
  await work("Second", ({ path, write }) => {
    writeFileSync(path("data.bin"), Buffer.from([0, 1, 2]));
    writeFileSync(path("dot.png"), Buffer.from(PIXEL, "base64"));
    write("huge.log", numbered(120_000));
  });
  repo.write("mine.txt", "The person's own\n");
  const page = await openPage(host, sessionPath(chat, "changes"));

  for (const [name, shown] of [
    ["data.bin", "This is a binary file (3 B)."],
    ["dos.txt", "It now has CRLF line endings."],
    ["Deleted gone.txt", "bye"],
    ["Renamed new.txt", "Renamed from old.txt"],
    ["huge.log", "This is a large file (1.3 MB)."],
  ]) {
    await file(page, name).click();
    await diff(page).getByText(shown).waitFor();
  }
  await screenshots(page, "changes-kinds");
  await button(page, "Show it anyway").click();
  await button(page, "Show more (119500 lines left)").waitFor();
  await file(page, "dot.png").click();
  await expect
    .poll(() =>
      diff(page)
        .getByRole("img", { name: "After" })
        .evaluate((image) => image.naturalWidth),
    )
    .toBe(1);

  await pickScope(page, /^Last turn/);
  await expect.poll(() => names(page)).toEqual(["data.bin", "dot.png", "huge.log"]);
  await pickScope(page, /^Uncommitted/);
  await file(page, "mine.txt").waitFor();
  repo.write("mine.txt", "The person's own\nEdited in another window\n");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await file(page, /mine\.txt.*\+2/).waitFor();
  await pickScope(page, /^This session/);
  await file(page, "huge.log").click();
  await button(page, "Discard the changes to this file").click();
  await button(page, "Discard").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await file(page, "huge.log").waitFor({ state: "detached" });
  expect(existsSync(repo.path("huge.log"))).toBe(false);

  await button(page, "Commit").click();
  await page.getByRole("textbox", { name: "Commit message" }).fill("Tidy up");
  await page.keyboard.press("Control+Enter");
  await page.getByText(/^Committed /).waitFor();
  expect(repo.git("log", "-1", "--format=%s")).toBe("Tidy up");
  expect(repo.git("status", "--porcelain")).toBe("?? mine.txt");
});

test("on a phone, a conflict names its files and goes to the agent, and then the work is merged", async () => {
  const { host, repo, open } = await stagedRepository({ "a.txt": "base\n" });
  const { chat, work } = await open("worktree");
  const place = await work("Edit", ({ write }) => write("a.txt", "theirs\n"));
  repo.write("a.txt", "ours\n");
  repo.commitAll("Ours");
  const page = await openPage(host, sessionPath(chat, "changes"), { phone: true });
  const dialog = page.getByRole("dialog", { name: "Merge into base" });
  async function merge() {
    await button(page, "Merge").click();
    await dialog.getByRole("button", { name: "Merge" }).click();
  }

  await file(page, "a.txt").click();
  await diff(page).getByText("theirs").waitFor();
  await page.goBack();
  await file(page, "a.txt").waitFor();
  await merge();
  await dialog.getByRole("alert").getByRole("listitem").getByText("a.txt").waitFor();
  expect(repo.read("a.txt")).toBe("ours\n");
  await expectAccessible(page);
  await screenshots(page, "changes-conflict");

  await button(page, "Ask the agent to settle it").click();
  const turn = await host.turn("settle the conflicts");
  await dialog.waitFor({ state: "detached" });
  await merge();
  await dialog.getByRole("alert").getByText("A turn is running in that worktree").waitFor();
  place.commitAll("Theirs");
  place.git("merge", "-X", "ours", repo.git("branch", "--show-current"));
  turn.end();
  await chat.idle();
  await dialog.getByRole("button", { name: "Merge" }).click();
  await page.getByText(/^Merged a\.txt/).waitFor();
  expect(repo.read("a.txt")).toBe("theirs\n");
});

test("of 20,000 changed files, few are drawn and any can be found and marked", async () => {
  const { host, repo, open } = await stagedRepository({ "a.txt": "a\n" });
  // They are only in the base branch, so none has to be written to disk.
  const base = repo.git("branch", "--show-current");
  const blob = repo.git("rev-parse", "HEAD:a.txt");
  const input = Array.from(
    { length: 20_000 },
    (_, index) => `100644 ${blob}\tmany/file-${String(index).padStart(5, "0")}.txt\n`,
  ).join("");
  execFileSync("git", ["update-index", "--index-info"], { cwd: repo.folder, env: host.sandbox.env, input });
  repo.git("commit", "--quiet", "-m", "Many");
  repo.git("switch", "--quiet", "-c", `after-${base}`);
  repo.git("rm", "-r", "--quiet", "--cached", "many");
  const { chat, work } = await open();
  await work("Look", () => {});

  const page = await openPage(host, `${sessionPath(chat, "changes")}?scope=branch`);
  await page.getByText("0 of 20000 reviewed").waitFor();
  expect(await file(page, /./).count()).toBeLessThan(100);

  await page.getByRole("searchbox", { name: "Filter the files" }).fill("FILE-19999");
  await file(page, "file-19999.txt").click();
  await page.getByRole("checkbox", { name: "Reviewed" }).click();
  await page.getByText("1 of 20000 reviewed").waitFor();
});

test("a folder that is no repository says so", async () => {
  const host = await stage();
  const page = await openPage(host, sessionPath(await host.openChat(), "changes"));

  await page.getByRole("heading", { name: "Changes are not tracked here" }).waitFor();
});
