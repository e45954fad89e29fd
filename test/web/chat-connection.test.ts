// A chat across lost links, reloads, tabs and restarts.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { profile as claude } from "../support/agents/claude.ts";
import { rigForTest } from "../support/conformance.ts";
import { relayForTest } from "../support/host/relay.ts";
import { script } from "../support/model/index.ts";
import { openPage, screenshots, sessionPath } from "../support/web/index.ts";
import { chatParts, expectInView, placeInView, scrollUpTo, stage } from "../support/web/stage.ts";

test("sends each prompt once, whether the link, its echo or the page is lost", async () => {
  const host = await stage((turn) => turn.end("Done."));
  const chat = await host.openChat();
  await chat.send("Hello");
  const relay = await relayForTest(() => host.url);
  const page = await openPage(host, sessionPath(chat), { url: relay.url, expectedErrors: /net::ERR_/ });
  const { log, waiting, button, send } = chatParts(page);
  const texts = () => chat.state.turns.map(({ message }) => message.text);
  const settled = async (...expected: string[]) => {
    await log.getByText(expected.at(-1)!).waitFor();
    await expect.poll(() => waiting.count()).toBe(0);
    await expect.poll(texts).toEqual(expected);
  };
  await settled("Hello");

  relay.cut();
  await send("Offline");
  await waiting.getByText("Sends when reconnected").waitFor();
  await screenshots(page, "chat-offline");
  relay.mend();
  await settled("Hello", "Offline");

  relay.loseReplies();
  await send("No echo");
  await chat.answered("No echo");
  relay.cut();
  await send("Never left");
  await page.goto("about:blank");
  relay.mend();
  await page.goto("/needs");
  await chat.answered("Never left");
  await page.goto(sessionPath(chat));
  await settled("Hello", "Offline", "No echo", "Never left");

  relay.loseReplies();
  await log.getByRole("article").filter({ hasText: "Offline" }).getByRole("button", { name: "Edit" }).click();
  await Promise.all([chat.feed.until(({ turns }) => turns.length === 1), send("Edited")]);
  relay.cut();
  relay.mend();
  await settled("Hello", "Edited");
  expect(host.turns).toHaveLength(5);
  expect(await button("Send again").count()).toBe(0);
});

test("a queued message whose echo was lost stays removed once another device has removed it", async () => {
  const host = await stage();
  const [chat] = await host.begin("Work");
  const relay = await relayForTest(() => host.url);
  const page = await openPage(host, sessionPath(chat), { url: relay.url, expectedErrors: /net::ERR_/ });
  const { field, waiting, send } = chatParts(page);
  await field.waitFor();

  relay.loseReplies();
  await send("Never mind");
  await expect.poll(() => chat.state.queuedMessages?.length).toBe(1);
  const [{ id }] = chat.state.queuedMessages;
  await host.client.dispatch(chat.uri, { type: "chat/pendingMessageRemoved", kind: "queued", id });
  relay.cut();
  relay.mend();
  await send("This instead");

  await expect.poll(() => chat.state.queuedMessages?.map(({ message }) => message.text)).toEqual(["This instead"]);
  await expect.poll(() => waiting.allInnerTexts()).toEqual([expect.stringContaining("This instead")]);
});

test("a reader far back in a chat keeps their place when the host restarts", async () => {
  const host = await stage((turn) => turn.end("Done."));
  const chat = await host.openChat();
  for (let step = 0; step < 70; step++) await chat.send(`Step ${step}.`);
  const relay = await relayForTest(() => host.url);
  const page = await openPage(host, sessionPath(chat), { url: relay.url, expectedErrors: /net::ERR_/ });
  const { log } = chatParts(page);
  await expectInView(log, "Step 69.");
  await scrollUpTo(log, "Step 40.");

  relay.cut();
  await page.getByText("Reconnecting to the host.").waitFor();
  // The banner has made the transcript shorter.
  await log.getByText("Step 40.").evaluate((element) => element.scrollIntoView({ block: "center" }));
  const before = await placeInView(log, "Step 40.");
  await host.restart();
  await (await host.chat(chat.uri)).send("While you were away");
  relay.mend();
  await page.getByText("Reconnecting to the host.").waitFor({ state: "detached" });

  await expect.poll(async () => Math.abs((await placeInView(log, "Step 40.")) - before)).toBeLessThan(2);
});

test("keeps a prompt that the host refuses, or that has waited too long, until the person decides", async () => {
  const host = await stage((turn) => turn.end("Done."));
  const chat = await host.openChat();
  const page = await openPage(host, sessionPath(chat));
  const { field, waiting, button } = chatParts(page);
  const leftover = (id: string, writtenMs: number, model?: object) => {
    return { id, chat: chat.uri, kind: "queued", writtenMs, draft: { text: id, attachments: [], mentions: [], model } };
  };
  const leftovers = JSON.stringify([leftover("Old", 0), leftover("Refused", Date.now(), { id: "retired" })]);
  await field.waitFor();
  await page.evaluate((text) => localStorage.setItem("hostler.unsent", text), leftovers);
  await page.reload();

  await waiting.getByText("Not sent. It was written over an hour ago.").waitFor();
  await waiting.getByText(/Not sent.*retired/).waitFor();
  await screenshots(page, "chat-unsent");
  await button("Take it back to edit").last().click();
  expect(await field.inputValue()).toBe("Refused");
  expect(host.turns).toEqual([]);
  await button("Send again").click();
  await chat.answered("Old");
});

test("two tabs share one chat, its draft and its approvals", async () => {
  const host = await stage();
  const chat = await host.openChat({ level: "ask" });
  const page = await openPage(host, sessionPath(chat));
  const otherPage = await page.context().newPage();
  await otherPage.goto(sessionPath(chat));
  const [one, two] = [chatParts(page), chatParts(otherPage)];

  await one.field.fill("From both tabs");
  await expect.poll(() => two.field.inputValue()).toBe("From both tabs");
  await chat.feed.until(({ draft }) => draft?.text === "From both tabs");
  await two.field.press("Enter");
  await expect.poll(() => one.field.inputValue()).toBe("");
  const turn = await host.turn("From both tabs");
  const decision = turn.requestCommand("make");
  await two.button("Allow").waitFor();
  await one.button("Allow").click();
  await two.button("Allow").waitFor({ state: "detached" });
  expect(await decision).toEqual({ allowed: true });
  turn.end("Built once.");

  for (const { log, button } of [one, two]) {
    await button("Copy the reply").waitFor();
    await expect.poll(() => log.getByRole("paragraph").allInnerTexts()).toEqual(["From both tabs", "Built once."]);
  }
  expect(host.turns).toHaveLength(1);
  await chat.feed.until(({ draft }) => draft === undefined);

  await one.field.fill("Never sent");
  await page.getByRole("group", { name: "From both tabs" }).waitFor();
  await chat.disposeSession();
  await expect.poll(() => page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Never sent");
});

test("a real agent's edit is allowed from its diff, and its reply resumes after the host is killed", async () => {
  const rig = await rigForTest({ agents: [claude] });
  const chat = await rig.open(claude, { level: "ask" });
  const path = join(chat.folder, "notes.txt");
  const relay = await relayForTest(() => rig.host.url);
  const page = await openPage(rig.host, sessionPath(chat), { url: relay.url });
  const { log, waiting, button, send } = chatParts(page);

  await send(script(claude.write(path, "a new note\n"), { say: "Halfway there", hold: "never" }));
  await log.getByText("a new note", { exact: true }).waitFor();
  await button("Allow").click();
  await log.getByText("Halfway there").waitFor();
  expect(readFileSync(path, "utf8")).toBe("a new note\n");

  relay.cut();
  await rig.host.kill();
  await rig.host.restart();
  relay.mend();
  await button("Resume").click();

  await log.getByText("ok", { exact: true }).waitFor();
  expect(await log.getByText("Halfway there").count()).toBe(1);
  await expect.poll(() => log.getByRole("article").count()).toBe(1);
  expect(await waiting.count()).toBe(0);
});
