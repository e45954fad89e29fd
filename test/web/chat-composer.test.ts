// Writing to an agent.
import { randomBytes } from "node:crypto";
import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { expectAccessible, openPage, screenshots, sessionPath } from "../support/web/index.ts";
import { chatParts, expectInView, scrollUpTo, stage } from "../support/web/stage.ts";

const PIXEL = Buffer.from("R0lGODlhAQABAIAAAE9VzAAAACwAAAAAAQABAAACAkQBADs=", "base64");

function giveFile(field: Locator, how: "paste" | "drop", name: string, type: string, data: Buffer) {
  const give = (element, { how, name, type, base64 }) => {
    const files = new DataTransfer();
    files.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
    const init = { bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files };
    element.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
  };
  return field.evaluate(give, { how, name, type, base64: data.toString("base64") });
}

test("completes files and commands, takes images and a model, and keeps it all across a reload", async () => {
  const host = await stage((turn) => turn.end("Done."));
  const folder = host.sandbox.project({ "src/retry.ts": "let delay = 50;\n", "src/retry.test.ts": "unwanted\n" });
  const chat = await host.openChat({ folder });
  await chat.send("Hello");
  const page = await openPage(host, sessionPath(chat));
  const { field, log, button } = chatParts(page);

  await field.pressSequentially("/rev");
  await page.getByRole("option", { name: "/review Review the changes" }).waitFor();
  await field.press("Tab");
  await field.pressSequentially("@retry");
  await expect
    .poll(() => page.getByRole("option").locator("small").allInnerTexts())
    .toEqual(["src/retry.ts", "src/retry.test.ts"]);
  await expectAccessible(page);
  await screenshots(page, "chat-completion");
  await field.press("ArrowDown");
  await field.press("Enter");
  expect(await field.inputValue()).toBe("/review @src/retry.test.ts ");
  await field.fill("Look at @retry.ts");
  await page.getByRole("option", { name: "retry.ts src/retry.ts" }).click();
  await field.press("Shift+Enter");
  await field.pressSequentially("please");

  // More than localStorage would hold.
  const large = Buffer.concat([PIXEL, randomBytes(4_500_000)]);
  await giveFile(field, "paste", "pasted.gif", "image/gif", large);
  await page.getByRole("img", { name: "pasted.gif" }).waitFor();
  await giveFile(field, "drop", "dropped.gif", "image/gif", PIXEL);
  await page.getByRole("img", { name: "dropped.gif" }).waitFor();
  await giveFile(field, "drop", "notes.txt", "text/plain", Buffer.from("unwanted"));
  await button("Remove notes.txt").click();
  await giveFile(field, "drop", "app.exe", "application/octet-stream", Buffer.from([77, 90, 0, 255]));
  await page.getByText("app.exe is neither text nor").waitFor();
  await button(/^Model/).click();
  await page.getByRole("menuitemradio", { name: "Deep" }).click();
  await button(/^Reasoning effort/).click();
  await page.getByRole("menuitemradio", { name: "high" }).click();

  await page.reload();
  await page.getByRole("img", { name: "dropped.gif" }).waitFor();
  expect(await field.inputValue()).toBe("Look at @src/retry.ts \nplease");
  await screenshots(page, "chat-draft");
  await field.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await field.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  expect(await field.inputValue()).toContain("please");
  await field.press("Enter");

  const { prompt, settings } = await host.turn("please");
  expect(prompt.text).toContain("let delay = 50;");
  expect(prompt.text).not.toContain("unwanted");
  expect(prompt.images.map(({ base64 }) => base64.length)).toEqual(
    [large, PIXEL].map((data) => data.toString("base64").length),
  );
  expect(settings).toMatchObject({ model: { id: "deep" }, effort: "high" });
  await log.getByRole("img", { name: "pasted.gif" }).waitFor();
  await button("Model: Deep").waitFor();
  expect(await field.inputValue()).toBe("");
});

test("queues, reorders, edits and removes messages, steers, stops, and runs the queue again", async () => {
  const host = await stage();
  const chat = await host.openChat();
  const page = await openPage(host, sessionPath(chat));
  const { field, log, waiting, button, send } = chatParts(page);
  const queue = async () => (await waiting.allInnerTexts()).map((text) => text.replace(/\s+Queued$/, ""));
  const change = async (text: string, action: string) => {
    await waiting.filter({ hasText: text }).getByRole("button", { name: "Change the queued message" }).click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  await send("Start");
  const turn = await host.turn("Start");
  turn.say("Working on it.");

  for (const text of ["First", "Second", "Third", "Fourth"]) await send(text);
  await expect.poll(queue).toEqual(["First", "Second", "Third", "Fourth"]);
  await change("Third", "Move up");
  await expect.poll(queue).toEqual(["First", "Third", "Second", "Fourth"]);
  await field.fill("Half a thought");
  await expectAccessible(page);
  await screenshots(page, "chat-queue");
  await change("Second", "Edit");
  expect(await field.inputValue()).toBe("Second");
  await send("Second, improved");
  await expect.poll(() => field.inputValue()).toBe("Half a thought");
  await waiting.filter({ hasText: "First" }).getByRole("button", { name: "Remove" }).click();
  await expect.poll(queue).toEqual(["Third", "Second, improved", "Fourth"]);
  await change("Fourth", "Steer with it now");
  await log.getByText("Steered by the user: Fourth").waitFor();
  await send("Use tabs", "Control+Enter");
  await log.getByText("Steered by the user: Use tabs").waitFor();
  expect(turn.steers).toEqual(["Fourth", "Use tabs"]);

  await button("Stop").click();
  await log.getByText("Stopped").waitFor();
  await button("Run the queue").click();
  (await host.turn("Third")).end();
  await host.turn("Second, improved");
  expect(host.turns.map(({ text }) => text)).toEqual(["Start", "Third", "Second, improved"]);
});

test("edits the first message that is loaded without losing those before it, and forks, on a phone", async () => {
  const host = await stage((turn) => turn.end("Done."));
  const chat = await host.openChat();
  for (let index = 0; index < 22; index++) await chat.send(`question ${index}`);
  const page = await openPage(host, sessionPath(chat), { phone: true });
  const { field, log, button } = chatParts(page);
  const texts = () => chat.state.turns.map(({ message }) => message.text);

  await expectInView(log, "question 21");
  await scrollUpTo(log, "question 2");
  await log
    .getByRole("article")
    .filter({ hasText: /question 2$/ })
    .getByRole("button", { name: "Edit" })
    .click();
  await screenshots(page, "chat-editing");
  // The edit outlives the reload, but the pages that were loaded do not.
  await page.reload();
  await field.fill("another question");
  await field.press("Enter");
  expect(await field.inputValue()).toBe("another question\n");
  await button("Send").tap();
  await expect.poll(texts).toEqual(["question 0", "question 1", "another question\n"]);
  await expectAccessible(page);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);

  await log.getByText("another question").waitFor();
  await expect.poll(() => button("Fork from here").count()).toBe(3);
  await button("Fork from here").first().tap();
  await log.getByRole("link", { name: "Forked from another chat" }).waitFor();
  await expect.poll(() => log.getByRole("article").allInnerTexts()).toEqual([expect.stringContaining("question 0")]);
  expect(texts()).toHaveLength(3);
});
