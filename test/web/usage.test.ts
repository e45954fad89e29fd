import { expect, test } from "vitest";
import { expectAccessible, openPage, screenshots, sessionPath } from "../support/web/index.ts";
import { chatParts, stage } from "../support/web/stage.ts";

test("shows usage by day, project, agent and tree, and never an unknown cost as nothing", async () => {
  const host = await stage();
  const page = await openPage(host, "/usage?days=custom&from=nonsense");
  await page.getByText("No usage in this period").waitFor();
  for (const [agent, tokens, cost] of [
    ["alpha", 12_000, 1.75],
    ["beta", 3000, undefined],
  ] as const) {
    const [chat, turn] = await host.begin(`Work by ${agent}`, { agent });
    turn.spend(tokens, cost);
    turn.end("Done.");
    await chat.answered(`Work by ${agent}`);
  }

  await page.goto("/usage?show=cost");
  const cells = (name: string) => page.getByRole("region", { name }).getByRole("cell").allInnerTexts();
  await expect.poll(() => cells("By agent")).toEqual(["12.0k", "$1.75", "3.0k", "unknown"]);
  await expect.poll(() => cells("By project")).toEqual(["15.0k", "$1.75 + unknown"]);
  await page.getByText("Show as a table").click();
  expect(await cells("By day")).toEqual(["15.0k", "$1.75 + unknown"]);
  await page.getByRole("img", { name: /^Cost by day/ }).waitFor();
  await page.getByText("Unknown cost").waitFor();
  await expectAccessible(page);
  await screenshots(page, "usage");

  await page.getByRole("combobox", { name: "Agent" }).selectOption("beta");
  await expect.poll(() => cells("By session tree")).toEqual(["3.0k", "unknown"]);
  await page.getByRole("main").getByRole("link", { name: "Work by beta" }).click();
  await page.getByRole("heading", { name: "Work by beta", level: 1 }).waitFor();
});

test("a turn that a usage limit stops shows the reset time, and can be resumed then", async () => {
  const host = await stage();
  const resetsAtMs = Date.now() + 2 * 3_600_000;
  const hitLimit = (turn, more = {}) =>
    turn.context.emit({ type: "turnEnded", failure: { kind: "rateLimited", message: "Out of quota.", ...more } });
  const [chat, turn] = await host.begin("Port the parser");
  hitLimit(turn, { resetsAtMs });
  const page = await openPage(host, sessionPath(chat));
  const { log, button } = chatParts(page);
  const planned = () => Date.parse(chat.session.state._meta?.["hostler.resumeAt"]?.[chat.uri]);

  await log.getByText(/The limit resets on .*\d:\d\d/).waitFor();
  await expectAccessible(page);
  await screenshots(page, "usage-limit");
  await button("Resume then").click();
  await log.getByText(/It will resume on/).waitFor();
  await expect.poll(planned).toBe(resetsAtMs + 30_000);
  await button("Cancel that").click();
  await expect.poll(planned).toBeNaN();

  await button("Resume").click();
  await expect.poll(() => host.turns.length).toBe(2);
  hitLimit(host.turns[1]);
  await button(/Resume later/).click();
  await page.getByRole("menuitem", { name: "In 5 hours" }).click();
  await expect.poll(planned).toBeGreaterThan(resetsAtMs + 3_600_000);
});
