import { expect, test } from "vitest";
import { expectAccessible, expectFocused, openPage, screenshots } from "../support/web/index.ts";
import { chatParts, stage } from "../support/web/stage.ts";

test("finds a turn from the palette by keyboard, narrows by filters that a reload keeps, and pages", async () => {
  const host = await stage((turn) =>
    turn.end(turn.text.includes("bound") ? "## Done\n\nThe **retry** stops at `MAX`." : "Done."),
  );
  const shop = await host.openChat({ folder: host.sandbox.project({ "a.txt": "" }) });
  await shop.send("Tidy the checkout");
  await shop.send("Why does <img src=x> break the retry-loop?");
  for (let step = 0; step < 31; step++) await shop.send(`Step ${step}`);
  const other = await host.openChat();
  await other.send("Give the retry-loop a bound");

  const page = await openPage(host);
  const hits = page.getByRole("list", { name: "Results" }).getByRole("link");
  const counts = (count: number) => expect.poll(() => hits.count()).toBe(count);
  await page.getByRole("heading", { name: "Sessions" }).waitFor();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("break retry-loop");
  await page.keyboard.press("Enter");
  await counts(1);
  expect(await hits.innerText()).toContain("Why does <img src=x> break the retry-loop?");
  expect(await hits.locator("mark").first().innerText()).toBe("break");
  await page.keyboard.press("ArrowDown");
  await expectFocused(hits);
  await page.keyboard.press("Enter");
  await expect.poll(() => new URL(page.url()).searchParams.get("turn")).toBe(shop.state.turns[1].id);
  await chatParts(page).log.getByText("break the retry-loop?").waitFor();

  await page.goBack();
  const field = page.getByRole("searchbox", { name: "Search conversations" });
  await field.fill("retry");
  await counts(2);
  await hits.getByText("Done The retry stops at MAX.").waitFor();
  await expectAccessible(page);
  await screenshots(page, "search");
  await page.getByRole("combobox", { name: "Project" }).selectOption({ label: shop.session.state.project.displayName });
  await page.reload();
  await page.getByText("1 result").waitFor();
  expect(await hits.innerText()).toContain("Tidy the checkout");

  await page.getByLabel("Period").selectOption("Between dates");
  await page.getByLabel("Last day").fill("2020-01-01");
  await page.getByText("Nothing was found").waitFor();
  await page.getByLabel("Period").selectOption("Last 7 days");
  await field.fill("step");
  await counts(30);
  await page.getByRole("button", { name: "Show more" }).click();
  await counts(31);
  await page.getByLabel("Agent", { exact: true }).selectOption("beta");
  await counts(0);
});
