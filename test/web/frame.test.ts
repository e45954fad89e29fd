import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostForTest } from "../support/host/index.ts";
import { relayForTest } from "../support/host/relay.ts";
import { expectAccessible, expectFocused, openPage, screenshots, sessionPath } from "../support/web/index.ts";

const heading = (page, name: string) => page.getByRole("heading", { name, level: 1 });

async function runCommand(page, words: string) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type(words);
  await page.keyboard.press("Enter");
}

test("the keyboard alone starts a session, approves its call, finds it again and archives it", async () => {
  const host = await hostForTest();
  const page = await openPage(host);
  await heading(page, "Welcome").waitFor();

  await page.keyboard.press("c");
  await page
    .getByRole("combobox", { name: "Agent" })
    .getByRole("option", { name: "Demo", selected: true })
    .waitFor({ state: "attached" });
  await expectFocused(page.getByRole("textbox", { name: "Prompt" }));
  await page.keyboard.type("Please confirm");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect.poll(() => page.title()).toBe("(1) Please confirm · Hostler");

  await runCommand(page, "needs");
  await page.getByRole("article").waitFor();
  await page.keyboard.type("ja");
  await page.getByRole("heading", { name: "Nothing needs you" }).waitFor();

  await page.keyboard.press("s");
  await page.getByRole("main").getByRole("link", { name: "Please confirm" }).waitFor();
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await page.getByRole("paragraph").getByText("That was allowed").waitFor();

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Archive session" }).waitFor();
  await expectAccessible(page);
  await screenshots(page, "palette");
  await page.keyboard.press("Escape");
  await runCommand(page, "archive");
  await page.getByText("This session is archived.").waitFor();
  await runCommand(page, "agents");
  await heading(page, "Agents").waitFor();
  await runCommand(page, "confirm please");
  await heading(page, "Please confirm").waitFor();
});

test("the theme follows the system until one is chosen, and dark is as legible as light", async () => {
  const host = await hostForTest();
  const chat = await host.openChat();
  await chat.start("confirm");
  const page = await openPage(host, "/needs");
  const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
  await page.getByRole("article").waitFor();
  expect(await isDark()).toBe(false);

  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(isDark).toBe(true);
  await expectAccessible(page);

  await runCommand(page, "light theme");
  await page.reload();
  await page.getByRole("article").waitFor();
  expect(await isDark()).toBe(false);
});

test("on a phone the sidebar is a drawer, and no page is wider than the screen", async () => {
  const host = await hostForTest();
  const chat = await host.openChat();
  await chat.start(`confirm ${"a-very-long-word".repeat(8)}`);
  const page = await openPage(host, "/", { phone: true });
  const overflowing = () =>
    page
      .locator("main *")
      .evaluateAll((all) =>
        all
          .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
          .map((each) => each.outerHTML.slice(0, 100)),
      );

  for (const [link, content] of [
    ["New session", page.getByRole("radio", { name: "Full access" })],
    ["Agents", page.getByRole("listitem", { name: "Demo" })],
    ["Needs you", page.getByRole("button", { name: "Deny" })],
    ["Sessions", page.getByRole("searchbox")],
    ["confirm", page.getByRole("button", { name: "Allow", exact: true })],
  ]) {
    await page.getByRole("button", { name: "Menu" }).tap();
    await page.getByRole("dialog").getByRole("link", { name: link }).first().tap();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await content.waitFor();
    await expect.poll(overflowing, { message: link }).toEqual([]);
  }
  await page.getByRole("button", { name: "Menu (1 waiting)" }).tap();
  await expectAccessible(page);
  await screenshots(page, "drawer");
});

test("a lost link shows and mends itself, with what changed meanwhile, and a prompt sent in the gap runs once", async () => {
  const host = await hostForTest();
  const gone = await host.openChat();
  await gone.send("Soon deleted");
  const relay = await relayForTest(() => host.url);
  const page = await openPage(host, "/new", { url: relay.url });
  const listed = page.getByRole("navigation", { name: "Open sessions" }).getByRole("group");
  const banner = page.getByText("Reconnecting to the host.");
  await page.getByRole("combobox", { name: "Agent" }).selectOption("demo");
  await listed.getByText("Soon deleted").waitFor();

  relay.cut();
  await banner.waitFor();
  await page.getByRole("textbox", { name: "Prompt" }).fill("Sent in the gap");
  await page.getByRole("button", { name: "Start session" }).dblclick();
  await screenshots(page, "reconnecting");
  await gone.disposeSession();
  await host.stop();
  await host.restart();
  await (await host.openChat()).start("confirm meanwhile");
  relay.mend();

  await banner.waitFor({ state: "detached" });
  await expect
    .poll(async () => (await listed.allInnerTexts()).map((text) => text.trim()).toSorted())
    .toEqual(["Sent in the gap", "confirm meanwhile"]);
  await expect.poll(() => page.title()).toBe("(1) Sent in the gap · Hostler");
  expect(await host.sessions()).toHaveLength(2);
  await page.getByRole("log").getByText("Sent in the gap").first().waitFor();

  relay.cut();
  await banner.waitFor();
  await page.getByRole("link", { name: "Needs you" }).first().click();
  relay.mend();
  await page.getByRole("article", { name: "confirm meanwhile" }).waitFor();
});

test("a view whose script is cut off comes by itself once the link is back, and one that never loads says so", async () => {
  const host = await hostForTest();
  const relay = await relayForTest(() => host.url);
  const page = await openPage(host, "/", { url: relay.url, expectedErrors: /ERR_FAILED|dynamically imported module/ });
  await heading(page, "Welcome").waitFor();

  await page.route("**/usage-page-*.js", (route) => (relay.cut(), route.abort()), { times: 1 });
  const probed = page.waitForEvent("requestfailed", (request) => request.method() === "HEAD");
  await page.getByRole("link", { name: "Usage" }).click();
  await probed;
  relay.mend();
  await heading(page, "Usage").waitFor();

  await page.route("**/schedules-page-*.js", (route) => route.abort());
  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByText("This view could not be shown").waitFor();
});

test("any spelling of a chat has an address, and a wrong address says so", async () => {
  const host = await hostForTest();
  const chat = await host.openChat();
  await chat.send("Bookmark me");
  const page = await openPage(host, `/open?target=${encodeURIComponent(chat.uri)}`);
  await heading(page, "Bookmark me").waitFor();
  expect(new URL(page.url()).pathname).toBe(sessionPath(chat));

  for (const [path, name] of [
    [`${sessionPath(chat)}?chat=nothing`, "This chat is not here"],
    ["/s/nothing", "This session is not here"],
    ["/open?target=nothing", "This session is not here"],
    ["/nowhere", "There is no such page"],
  ]) {
    await page.goto(path);
    await page.getByRole("heading", { name }).waitFor();
  }
});

test("the first screen needs under 200 KB of gzipped script, with sessions or without", async () => {
  const host = await hostForTest();
  const page = await openPage(host);
  await page.getByRole("button", { name: "Run the demo" }).waitFor();
  await (await host.openChat()).send("hello");
  await page.getByRole("main").getByRole("link", { name: "hello" }).waitFor();

  const scripts = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .map(({ name }) => new URL(name).pathname)
      .filter((path) => path.endsWith(".js")),
  );
  const sizes = scripts.map((path) => readFileSync(join(process.env.HOSTLER_TEST_BUILD, "web", `${path}.gz`)).length);
  const total = sizes.reduce((sum, size) => sum + size);
  expect(scripts.length).toBeGreaterThan(0);
  expect(total).toBeLessThan(200_000);
});
