import { basename } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { TestFleet } from "../support/fleet/fleet.ts";
import { expectAccessible, openPage, screenshots } from "../support/web/index.ts";

test("a session is started on another machine, and reads as unreachable while that is away", async () => {
  const fleet = await TestFleet.start({ machines: ["a", "b"], level: "ask" });
  onTestFinished(() => fleet.close());
  const { a, b } = fleet;
  const page = await openPage(a.host, "/new");

  await page.getByRole("combobox", { name: "Machine" }).selectOption("b");
  expect(await page.getByRole("combobox", { name: "Project" }).inputValue()).toBe(b.project);
  expect(await page.getByText("Full access").count()).toBe(0);
  await page.getByRole("textbox", { name: "Prompt" }).fill("Say who you are");
  await expectAccessible(page);
  await screenshots(page, "fleet-new");
  await page.getByRole("button", { name: "Start session" }).click();

  const reply = page.getByRole("log", { name: "Transcript" }).getByText("For real work");
  await reply.waitFor();
  expect(await page.getByTitle("It runs on b").textContent()).toBe(`${basename(b.project)} (b)`);
  expect(await b.host.sessions()).toMatchObject([{ title: "Say who you are" }]);

  await b.host.stop();
  await page.getByRole("group", { name: "Say who you are" }).getByRole("img", { name: "Unreachable" }).waitFor();
  await page.getByText("b is unreachable").first().waitFor();
  await screenshots(page, "fleet-away");
  await page.reload();
  await page.getByText("b is unreachable").first().waitFor();

  await b.host.restart();
  await reply.waitFor();
  await page.getByRole("button", { name: `${basename(b.project)} (b)` }).hover();
  await page.getByRole("link", { name: `New session in ${basename(b.project)} (b)` }).click();
  expect(await page.getByRole("combobox", { name: "Machine" }).inputValue()).toBe("b");
});
