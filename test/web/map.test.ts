import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { expectAccessible, openPage, screenshots, sessionPath } from "../support/web/index.ts";
import { stage } from "../support/web/stage.ts";

const card = (page: Page, name: string | RegExp) => page.getByRole("treeitem", { name });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const events = (page: Page) => page.getByRole("list", { name: "Timeline" }).getByRole("listitem");

async function delegation(terms?: object) {
  const host = await stage();
  const chat = await host.openChat({ level: "full" });
  await chat.start("Ship the release", { terms, model: "deep" });
  async function spawn(parent, prompt: string) {
    await parent.call("create_session", { prompt, model: "quick" });
    return host.turn(prompt);
  }
  return { host, chat, spawn, lead: await host.turn("Ship the release") };
}

test("the map follows a task live, and a branch is stopped from it by keyboard", async () => {
  const { host, chat, spawn, lead } = await delegation({ limits: { tokens: 100_000, costUsd: 2 } });
  const page = await openPage(host, sessionPath(chat, "map"));
  await card(page, /Ship the release.*Working/).waitFor();

  const tester = await spawn(lead, "Run the tests");
  const fixer = await spawn(tester, "Fix the <b>flaky</b> one");
  const writer = await spawn(lead, "Write the notes");
  const packer = await spawn(lead, "Build the package");
  writer.spend(12_300, 0.25);
  writer.end("The notes are in NOTES.md");

  await card(page, /Write the notes Done Scripted · Quick 12\.3k tokens · \$0\.25/).waitFor();
  expect(await card(page, "Fix the <b>flaky</b> one").getAttribute("aria-level")).toBe("3");
  await page.getByText("87.7k left").waitFor();
  await page.getByText("$1.75 left").waitFor();
  await events(page)
    .filter({ hasText: /^Write the notes.*Ship the release.*Done.*NOTES\.md/ })
    .waitFor();
  await expectAccessible(page);
  await screenshots(page, "map");

  await card(page, "Ship the release").press("ArrowRight");
  await expect.poll(() => events(page).count()).toBe(2);
  await screenshots(page, "map-selected");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("dialog").getByText("and the 1 chat below it").waitFor();
  await button(page, "Stop").press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await card(page, /flaky.*Stopped/).waitFor();
  await card(page, /Run the tests.*Stopped/).waitFor();
  await expect
    .poll(() => [tester, fixer, packer, lead].map(({ isOver }) => isOver))
    .toEqual([true, true, false, false]);

  await card(page, "Build the package").press("Enter");
  await page.getByRole("heading", { level: 1, name: "Build the package" }).waitFor();
});

test("a limit is raised from the map, the task is stopped, and it can be found after the next", async () => {
  const { host, chat, spawn, lead } = await delegation({ limits: { tokens: 1000 } });
  await spawn(lead, "Help out");
  lead.spend(1500);
  const page = await openPage(host, sessionPath(chat, "map"));
  await page.getByText("Paused at a limit").waitFor();
  await card(page, /Help out.*Interrupted/).waitFor();
  await screenshots(page, "map-paused");

  await button(page, "Limits").click();
  await page.getByRole("spinbutton", { name: "Tokens" }).fill("9000");
  await screenshots(page, "map-limits");
  await button(page, "Save").click();
  await page.getByText("7.5k left").waitFor();
  await card(page, /Help out.*Working/).waitFor();

  await button(page, "Stop all").click();
  await button(page, "Stop").click();
  await card(page, /Help out.*Stopped/).waitFor();

  await chat.idle();
  await chat.start("Something else");
  await card(page, "Help out").waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Task: Something else" }).click();
  await page.getByRole("menuitemradio", { name: /Ship the release 2 chats/ }).click();
  await page.reload();
  await card(page, /Ship the release.*Stopped/).waitFor();
});

test("25 chats fit a phone's width without overlapping", async () => {
  const { host, chat, spawn, lead } = await delegation();
  for (let team = 1; team <= 6; team++) {
    const manager = await spawn(lead, `Migrate package ${team}`);
    for (const job of ["Port", "Test", "Document"]) {
      const worker = await spawn(manager, `${job} package ${team}`);
      worker.spend(4000 * team, 0.03 * team);
      worker.end("Finished");
    }
  }
  const page = await openPage(host, sessionPath(chat, "map"), { phone: true });
  await expect.poll(() => page.getByRole("treeitem").count()).toBe(25);

  const boxes = () =>
    page.getByRole("treeitem").evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  await expect
    .poll(async () =>
      (await boxes()).every(
        (box, index, all) => box.right <= 390 && box.width > 280 && box.top >= (all[index - 1]?.bottom ?? 0),
      ),
    )
    .toBe(true);
  await screenshots(page, "map-25");
  await page.getByRole("radio", { name: "Timeline" }).check();
  await events(page)
    .filter({ hasText: /^Document package 6/ })
    .waitFor();
  await screenshots(page, "map-timeline");
});
