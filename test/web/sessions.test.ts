import { basename } from "node:path";
import { expect, test } from "vitest";
import { hasFlag, sessionUri, Status } from "../../src/client/index.ts";
import { writeFile } from "../support/host/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";
import { expectAccessible, openPage, screenshots, sessionPath } from "../support/web/index.ts";

const rowsIn = (page) => page.getByRole("main").getByRole("group");
const titlesIn = (page) => rowsIn(page).evaluateAll((rows) => rows.map((row) => row.ariaLabel));
const rowOf = (page, name: string) => page.getByRole("main").getByRole("group", { name, exact: true });

async function choose(page, row: string, action: string) {
  await rowOf(page, row).getByRole("button").click();
  await page.getByRole("menuitem", { name: action }).click();
}

test("sessions are listed by project with their live facts, and children and peer chats under them", async () => {
  const host = await scriptedHost({ built: true });
  const [shop, blog] = [host.sandbox.project(), host.sandbox.project()];
  const [, failing] = await host.begin("Upgrade the theme", { folder: blog, agent: "beta" });
  failing.context.emit({ type: "usage", inputTokens: 48_000, outputTokens: 200, model: "its-default" });
  failing.fail("The model is overloaded.");
  const page = await openPage(host);

  const lead = await host.openChat({ folder: shop });
  await lead.start("Add a checkout page", { model: "m-1" });
  const turn = await host.turn("Add a checkout page");
  const child = await host.spawn(turn, "Write the tests", { provider: "beta" });
  await host.spawn(child, "Find the fixtures");
  await (await lead.createPeer()).start("Explain the cart");
  const peer = await host.turn("Explain the cart");
  peer.spend(100, 0.02);
  peer.end("It is a list.");
  const row = rowOf(page, "Add a checkout page");
  await row.getByRole("img", { name: "Working" }).waitFor();

  writeFile(`${shop}/checkout.ts`, "one\ntwo\nthree\n");
  turn.spend(1200, 0.4);
  turn.end("Done.");
  await row.getByRole("img", { name: "Done" }).waitFor();
  await expect.poll(() => row.innerText()).toMatch(/Scripted · Model One\s+\+3 −0\s+\$0\.42\s+(just now|\dm ago)/);
  expect(await rowOf(page, "Upgrade the theme").innerText()).toMatch(/Scripted · its-default\s+48\.2k tokens/);
  await rowOf(page, "Upgrade the theme").getByRole("img", { name: "Failed" }).waitFor();
  const titles = ["Add a checkout page", "Explain the cart", "Write the tests", "Find the fixtures"];
  await expect.poll(() => titlesIn(page)).toEqual([...titles, "Upgrade the theme"]);
  const indents = await rowsIn(page).evaluateAll((rows) => rows.map(({ style }) => parseInt(style.paddingLeft)));
  expect(indents).toEqual([10, 28, 28, 46, 10]);
  await expectAccessible(page);
  await screenshots(page, "sessions");

  const main = page.getByRole("main");
  await main.getByRole("button", { name: `${basename(shop)} 3` }).click();
  await expect.poll(() => titlesIn(page)).toEqual(["Upgrade the theme"]);

  await page.getByRole("complementary").getByRole("link", { name: "Explain the cart" }).click();
  await main.getByText("It is a list.", { exact: true }).waitFor();
  await page.reload();
  await main.getByText("It is a list.", { exact: true }).waitFor();
  await main.getByRole("button", { name: "Chats: Explain the cart" }).click();
  await screenshots(page, "session");
  await page.getByRole("menuitemradio", { name: "Main chat" }).click();
  await main.getByText("Done.", { exact: true }).waitFor();
  await lead.session.until((state) => hasFlag(state, Status.isRead));

  await main.getByRole("button", { name: "Permissions: Full access" }).click();
  await expectAccessible(page);
  await page.getByRole("menuitemradio", { name: "Read only" }).click();
  await lead.session.until(({ config }) => config.values.permissionLevel === "read-only");
});

test("a session can be found, renamed, archived with its children, brought back and deleted", async () => {
  const host = await scriptedHost({ built: true });
  const [parent, turn] = await host.begin("Fix the <b>login</b> bug");
  const child = await host.spawn(turn, "Reproduce it", { wait: false });
  turn.end("Asked.");
  child.end("Reproduced.");
  (await host.turn("Reproduced.")).end("Fixed.");
  (await host.begin("Tidy the docs"))[1].end("Tidied.");
  const page = await openPage(host);
  await rowOf(page, "Tidy the docs").waitFor();

  await page.keyboard.press("/");
  await page.keyboard.type("BUG login");
  await expect.poll(() => titlesIn(page)).toEqual(["Fix the <b>login</b> bug"]);
  expect(page.url()).toContain("?q=BUG+login");
  await page.keyboard.type(" nowhere");
  await page.getByRole("heading", { name: "No session matches" }).waitFor();
  await page.getByRole("searchbox").clear();

  await choose(page, "Fix the <b>login</b> bug", "Rename");
  await page.keyboard.type("Login");
  await screenshots(page, "rename");
  await page.keyboard.press("Enter");
  await parent.session.until(({ title }) => title === "Login");

  await choose(page, "Login", "Archive");
  await expect.poll(() => titlesIn(page)).toEqual(["Tidy the docs"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect.poll(async () => (await titlesIn(page)).toSorted()).toEqual(["Login", "Reproduce it", "Tidy the docs"]);
  await choose(page, "Login", "Archive");
  await page.getByRole("radio", { name: "Archived" }).check();
  await expect.poll(() => titlesIn(page)).toEqual(["Login", "Reproduce it"]);
  await choose(page, "Login", "Unarchive");
  await page.getByRole("heading", { name: "Nothing is archived" }).waitFor();

  await page.goto(sessionPath(parent));
  await page.getByRole("button", { name: "Session actions" }).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await expectAccessible(page);
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByRole("heading", { name: "This session is not here" }).waitFor();
  await page.getByRole("link", { name: "All sessions" }).click();
  await expect.poll(async () => (await titlesIn(page)).toSorted()).toEqual(["Reproduce it", "Tidy the docs"]);
});

test("a list of several pages is searched whole, mounts only the rows in view, and subscribes to no session", async () => {
  const host = await scriptedHost({ built: true });
  for (let index = 0; index < 450; index++) {
    const channel = sessionUri(`s-${index}`);
    await host.client.request("createSession", { channel, provider: "alpha" });
    await host.client.dispatch(channel, { type: "session/titleChanged", title: `Session #${index}.` });
  }
  const page = await openPage(host, "/agents");
  await page.getByRole("heading", { name: "Agents", level: 1 }).waitFor();
  const subscribed = new Set();
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => {
      const { method, params } = JSON.parse(payload);
      if (method === "subscribe") subscribed.add(params.channel);
    }),
  );
  await page.goto("/");

  await page.getByRole("main").getByRole("button", { name: "hostler-scratch 450" }).waitFor();
  expect(await page.getByRole("group").count()).toBeLessThan(100);
  await page.getByRole("searchbox").fill("#0.");
  await expect.poll(() => titlesIn(page)).toEqual(["Session #0."]);
  expect([...subscribed]).toEqual(["ahp-root://"]);
});
