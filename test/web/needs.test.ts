import { expect, test } from "vitest";
import { scriptedHost } from "../support/host/scripted-host.ts";
import { expectAccessible, openPage, screenshots, sessionPath } from "../support/web/index.ts";

const card = (page, name: string) => page.getByRole("article", { name });
const options = (...labels: string[]) => labels.map((label) => ({ id: label.toLowerCase(), label }));

test("approvals, questions and limits of all sessions gather in one list, which the keyboard answers", async () => {
  const host = await scriptedHost({ built: true });
  const page = await openPage(host, "/needs");
  await page.getByRole("heading", { name: "Nothing needs you" }).waitFor();
  await screenshots(page, "needs-empty");

  const [, deploy] = await host.begin("Deploy", { level: "ask" });
  const allowed = deploy.requestCommand("npm run deploy -- --env staging");
  await card(page, "Approval: Deploy").waitFor();
  const [, plan] = await host.begin("Plan", { agent: "beta" });
  const asked = plan.call("ask_user", { question: "Which database?", options: ["SQLite", "Postgres"] });
  await card(page, "Question: Plan").waitFor();
  const [research, spender] = await host.begin("Research", { terms: { limits: { tokens: 1000 } } });
  spender.spend(1000);
  await card(page, "Limit: Research").waitFor();
  const [, lead] = await host.begin("Lead", { level: "ask" });
  const delegation = lead.attempt("create_session", { prompt: "Review the diff" });
  await card(page, "Approval: Lead").getByText("Review the diff").last().waitFor();
  await expect.poll(() => page.title()).toBe("(4) Needs you · Hostler");

  await page.keyboard.press("j");
  await expectAccessible(page);
  await screenshots(page, "needs");
  await page.keyboard.press("a");
  expect(await allowed).toEqual({ allowed: true });
  await card(page, "Deploy").waitFor({ state: "detached" });
  await page.keyboard.type("2a");
  expect((await asked).text).toContain("Postgres");
  await card(page, "Plan").waitFor({ state: "detached" });
  await page.keyboard.press("a");
  expect((await host.taskWhen(research.uri, ({ state }) => state === "active")).limits.tokens).toBe(2000);
  await card(page, "Research").waitFor({ state: "detached" });
  await page.keyboard.press("d");
  expect((await delegation).text).toContain("denied");
  await page.getByRole("heading", { name: "Nothing needs you" }).waitFor();
  await expect.poll(() => page.title()).toBe("Needs you · Hostler");
});

test("neither a key nor a double click lands on a card that has just taken another's place", async () => {
  const host = await scriptedHost({ built: true });
  const [first, firstTurn] = await host.begin("First", { level: "ask" });
  const page = await openPage(host, "/needs");
  void firstTurn.requestCommand("ls");
  await card(page, "First").waitFor();
  const [, secondTurn] = await host.begin("Second", { level: "ask" });
  const decision = secondTurn.requestCommand("rm -r build");
  await card(page, "Second").waitFor();

  await page.keyboard.press("j");
  await first.approve();
  await card(page, "First").waitFor({ state: "detached" });
  await page.keyboard.press("a");
  await card(page, "Second").getByRole("button", { name: "Allow", exact: true }).dispatchEvent("click", { detail: 2 });
  await card(page, "Second").getByRole("textbox").fill("Keep the build.");
  await page.keyboard.press("Enter");

  expect(await decision).toEqual({ allowed: false, reason: expect.stringContaining("Keep the build.") });
});

test("every kind of question is answered in place", async () => {
  const host = await scriptedHost({ built: true });
  const [, turn] = await host.begin("Set up");
  const answers = turn.context.askPerson([
    { id: "name", kind: "text", title: "Service", message: "Its name?", required: true },
    { id: "share", kind: "number", message: "Share of traffic?" },
    { id: "copies", kind: "integer", message: "How many copies?" },
    { id: "public", kind: "boolean", message: "Is it public?" },
    { id: "cloud", kind: "single-select", message: "Cloud?", options: options("Own"), allowFreeformInput: true },
    {
      id: "regions",
      kind: "multi-select",
      message: "Regions?",
      options: options("EU", "US"),
      allowFreeformInput: true,
    },
    { id: "notes", kind: "text", message: "Anything else?" },
  ]);
  const page = await openPage(host, "/needs");
  const submit = page.getByRole("button", { name: "Answer" });
  const group = (name: string) => page.getByRole("group", { name });

  await page.getByRole("spinbutton", { name: "Share of traffic?" }).fill("0.25");
  expect(await submit.isDisabled()).toBe(true);
  await page.getByRole("textbox", { name: "Its name?" }).fill("billing");
  await page.getByRole("spinbutton", { name: "How many copies?" }).fill("3");
  await page.getByRole("radio", { name: "No" }).check();
  await page.getByRole("radio", { name: "Own" }).check();
  await group("Cloud?").getByRole("textbox").fill("Rented");
  await page.getByRole("checkbox", { name: "US" }).check();
  await group("Regions?").getByRole("textbox").fill("Asia");
  await expectAccessible(page);
  await submit.click();

  expect(await answers).toEqual({
    name: ["billing"],
    share: ["0.25"],
    copies: ["3"],
    public: ["false"],
    cloud: ["Rented"],
    regions: ["US", "Asia"],
  });
});

test("a session's page shows a reached limit on every tab, and stops its task", async () => {
  const host = await scriptedHost({ built: true });
  const [chat, turn] = await host.begin("Research", { terms: { limits: { tokens: 10 } } });
  turn.spend(10);
  const page = await openPage(host, sessionPath(chat, "changes"));
  const notice = page.getByRole("region", { name: "Limit reached" });

  expect(await notice.getByRole("paragraph").innerText()).toMatch(/used 10 of 10 tokens\.$/);
  await notice.getByRole("button", { name: "Stop the task" }).click();

  await notice.waitFor({ state: "detached" });
  expect((await host.task(chat.uri)).state).toBe("stopped");
});

test("once asked for, a notification tells of each new need while the page is out of focus", async () => {
  const host = await scriptedHost({ built: true });
  const page = await openPage(host, "/needs");
  await page.context().grantPermissions(["notifications"]);
  // A headless browser is always in focus, and has nowhere to show one.
  await page.evaluate(() => {
    document.hasFocus = () => false;
    window.shown = new Set();
    window.Notification = class extends Notification {
      constructor(...args) {
        super(...args);
        shown.add(this);
      }
      close() {
        shown.delete(this);
      }
    };
  });
  const shown = () => page.evaluate(() => [...shown].map(({ title, body }) => `${title}: ${body}`).slice(1));
  const [, early] = await host.begin("Early", { level: "ask" });
  void early.requestCommand("ls");
  await card(page, "Early").waitFor();

  await page.getByRole("button", { name: "Notify me" }).click();
  await page.getByRole("button", { name: "Notify me", pressed: true }).waitFor();
  const [chat, turn] = await host.begin("Deploy", { level: "ask" });
  void turn.requestCommand("make deploy");

  await expect.poll(shown).toEqual(["Approval: Deploy: make deploy"]);
  await chat.approve();
  await expect.poll(shown).toEqual([]);
});
