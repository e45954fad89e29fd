import { realpathSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { AUTOMATIONS_CHANNEL, automationUri } from "../../src/client/index.ts";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";
import { stage } from "../support/web/stage.ts";

async function open(path: string) {
  const host = await stage((turn) => turn.end("Two findings hold."));
  const catalogue = await host.client.subscribe("automation", AUTOMATIONS_CHANNEL);
  const page = await openPage(host, path);
  const choose = async (item: string) => {
    await page
      .getByRole("main")
      .getByRole("button", { name: /^Actions for/ })
      .click();
    await page.getByRole("menuitem", { name: item }).click();
  };
  return { host, page, choose, definition: () => catalogue.state.entries[0]?.definition };
}

test("adds a schedule, runs it, pauses it and deletes it", async () => {
  const { host, page, choose, definition } = await open("/schedules");
  const folder = join(realpathSync(host.folder), "shop #1 100%");
  mkdirSync(folder);
  // Far enough off that it never comes due.
  const day = new Date(Date.now() + 3 * 86_400_000).toLocaleDateString("en-US", { weekday: "long" });
  await page.getByRole("link", { name: "Add a schedule" }).click();
  await page.getByLabel("Name").fill("Morning review");
  await page.getByLabel("Prompt").fill("Review yesterday's commits, and list what would break.");
  await page.getByLabel("Repeats").selectOption("By a cron expression");
  await page.getByLabel("Cron expression").fill("61 * * * *");
  await page.getByRole("status").getByText(/61/).waitFor();
  await page.getByLabel("Repeats").selectOption(`Every ${day}`);
  await page.getByLabel("Time", { exact: true }).fill("07:30");
  await page.getByLabel("Time zone").selectOption("Europe/Berlin");
  await page.getByText(/^Next.*:30/).waitFor();
  await page.getByRole("button", { name: /^Folder:/ }).click();
  await page.getByRole("combobox", { name: "Folder" }).fill(folder);
  await page.getByRole("option", { name: /^shop #1/ }).click();
  await page.getByRole("combobox", { name: "Agent" }).selectOption("alpha");
  await page.getByLabel("Model").selectOption("deep");
  await page.getByLabel("Minutes").fill("30");
  await page.getByLabel("May hand work").check();
  await expectAccessible(page);
  await screenshots(page, "schedule-form");
  await page.getByRole("button", { name: "Add schedule" }).click();

  await expect.poll(definition).toMatchObject({
    title: "Morning review",
    message: { _meta: { "hostler.terms": { limits: { seconds: 1800 }, allowDelegation: true } } },
    session: { provider: "alpha", model: { id: "deep" }, workingDirectories: [pathToFileURL(folder).href] },
    triggers: [{ schedule: { expression: `30 7 * * ${day.slice(0, 3).toUpperCase()}`, timeZone: "Europe/Berlin" } }],
  });
  await page.getByRole("button", { name: "Run now" }).click();
  const runs = page.getByRole("region", { name: "Runs" });
  await runs.getByText("Done · started by hand").waitFor();
  await expectAccessible(page);
  await screenshots(page, "schedule");
  await runs.getByRole("link").click();
  await page.getByRole("log").getByText("Two findings hold.").waitFor();
  expect(host.turns[0].context.cwd).toBe(folder);

  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByText(`At 7:30 AM, only on ${day} (Europe/Berlin)`).waitFor();
  await expectAccessible(page);
  await screenshots(page, "schedules");
  await choose("Pause");
  await page.getByText("Paused").waitFor();
  await expect.poll(definition).toMatchObject({ enabled: false });
  await choose("Delete");
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByText("Nothing is scheduled").waitFor();
});

test("an edit keeps what the form has no field for", async () => {
  const resource = automationUri("nightly");
  const { host, page, choose, definition } = await open(`/schedules?id=${resource}`);
  await page.getByText("This schedule is not here").waitFor();
  const terms = { limits: { depth: 1, seconds: 90 }, allowDelegation: true, grantLevel: "full" };
  const trigger = (id: string, expression: string) => {
    return { id, kind: "schedule", schedule: { expression, timeZone: "UTC" }, misfirePolicy: "skip" };
  };
  const original = {
    title: "Nightly",
    message: { text: "Tidy up", origin: { kind: "automation" }, _meta: { "hostler.terms": terms } },
    session: { provider: "beta", workingDirectories: [pathToFileURL(host.folder).href] },
    enabled: false,
    triggers: [trigger("one", "*/15 1 * * *"), trigger("two", "0 3 1 * *")],
    disableConditions: [{ kind: "afterDate", date: "2099-06-30T18:20:00.000Z" }],
  };
  await host.client.dispatch(AUTOMATIONS_CHANNEL, {
    type: "automation/createRequested",
    resource,
    definition: original,
  });

  await choose("Edit");
  await page.getByLabel("Prompt").fill("Tidy up, gently");
  await page.getByRole("button", { name: "Save" }).click();

  await expect.poll(definition).toEqual({ ...original, message: { ...original.message, text: "Tidy up, gently" } });
});
