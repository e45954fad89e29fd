// What the chat shows of an agent's work.
import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { expectAccessible, expectFocused, openPage, screenshots, sessionPath } from "../support/web/index.ts";
import { chatParts, expectInView, placeInView, stage, useTool } from "../support/web/stage.ts";

const REPLY = `## The retry never backs off

\`connect()\` resets **its delay** on every attempt. See [the guide](http://127.0.0.1:9/guide).

1. Keep the delay between attempts
2. Cap it at five seconds

\`\`\`ts
/* Doubles,
   up to the cap. */
export const nextDelay = (ms: number) => Math.min(ms * 2, 5000, limit("retry"));
\`\`\`

| Attempt | Before | After |
| --- | --- | --- |
| 1 | 50 ms | 50 ms |
| 5 | 50 ms | 800 ms |

- [x] Fix the delay
- [ ] Add a test`;

const command = (line: string) => ({ title: `Run ${line}`, effect: { kind: "command", command: line } as const });
const colourOf = (text: Locator) => text.evaluate((element) => element.style.color);

test("streams Markdown, reasoning and tool cards, and takes an approval and an answer in place", async () => {
  const host = await stage();
  const chat = await host.openChat();
  const page = await openPage(host, sessionPath(chat));
  const { field, log, button, send } = chatParts(page);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("heading", { name: "What should Scripted do?" }).waitFor();
  await screenshots(page, "chat-empty");

  await send("Why does reconnecting hammer the server?");
  const turn = await host.turn("hammer");
  turn.context.emit({ type: "reasoning", text: "The delay looks *constant*." });
  await button("Thinking…").waitFor();
  useTool(turn, { title: "Read src/retry.ts", input: { path: "src/retry.ts", limit: 40 } }, "let delay = 50;");
  useTool(turn, command("npm test"), "\u001b[31m1 failed\u001b[0m", false);
  const cut = REPLY.indexOf("up to the cap");
  turn.say(REPLY.slice(0, cut));
  await expect.poll(() => colourOf(log.getByText("/* Doubles,"))).toContain("comment");
  turn.say(REPLY.slice(cut));
  turn.spend(12_300, 0.04);
  turn.end();

  await log.getByRole("cell", { name: "800 ms" }).waitFor();
  await log.getByText("12.3k tokens · $0.04").waitFor();
  // The comment's second line came later than its first.
  await expect.poll(() => colourOf(log.getByText("up to the cap. */"))).toContain("comment");
  await button("Copy code").click();
  await expect.poll(() => page.evaluate("navigator.clipboard.readText()")).toBe(/```ts\n(.*)\n```/s.exec(REPLY)![1]);
  expect(await log.innerText()).not.toMatch(/constant|1 failed/);
  await button("Reasoning").click();
  await log.getByText("The delay looks constant.").waitFor();
  await button("Run npm test Failed").click();
  expect(await log.getByRole("figure", { name: "Output" }).locator("pre").innerText()).toBe("1 failed");
  await button("Read src/retry.ts").click();
  await expect.poll(() => log.getByRole("definition").allInnerTexts()).toEqual(["src/retry.ts", "40"]);
  await expectAccessible(page);
  await screenshots(page, "chat-reply");

  await chat.setLevel("ask");
  await send("Fix it");
  const fix = await host.turn("Fix it");
  const edits = [{ path: "src/retry.ts", before: "try {\n  delay = 50;\n}\n", after: "try {\n  delay *= 2;\n}\n" }];
  const effect = { kind: "write", paths: ["src/retry.ts"] } as const;
  const edit = { id: "edit", name: "edit", title: "Edit src/retry.ts", input: { old_string: "…" }, effect, edits };
  const decision = fix.context.requestPermission(edit);
  await log.getByText("delay *= 2;").waitFor();
  expect(await log.innerText()).not.toContain("old_string");
  await screenshots(page, "chat-approval");
  await button("Allow").click();
  expect(await decision).toEqual({ allowed: true });
  fix.context.emit({ type: "toolEnded", id: "edit", ok: true, output: "" });

  const hidden = fix.requestCommand("echo safe\u202e; rm -r build");
  await log.getByRole("figure", { name: "Command" }).getByText("echo safe\\u{202e}; rm -r build").waitFor();
  await button("Deny").click();
  expect((await hidden).allowed).toBe(false);

  const options = ["Vitest", "Jest"].map((label) => ({ id: label, label }));
  const answers = fix.context.askPerson([{ id: "q", kind: "single-select", message: "Which runner?", options }]);
  await log.getByRole("radio", { name: "Vitest" }).check();
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
  await button("Answer").click();
  expect(await answers).toEqual({ q: ["Vitest"] });
  await log.getByText("Which runner? Vitest").waitFor();
  await expectFocused(field);
});

test("marks other agents' messages and notices, links to them and to subagents, and resumes a failed turn", async () => {
  const host = await stage();
  const chat = await host.openChat();
  await chat.start("Plan the release");
  const parent = await host.turn("Plan the release");
  await parent.call("create_session", { prompt: "Write the **changelog**" });
  const task = { id: "task", name: "task", title: "Survey the tests", input: {}, effect: { kind: "read" } } as const;
  parent.context.emit({ type: "toolStarted", use: task });
  parent.context.emit({ type: "subagentStarted", id: "task", title: "Survey", prompt: "Count the tests" });
  parent.context.emit({ type: "text", text: "There are 412.", subagentId: "task" });
  const page = await openPage(host, sessionPath(chat));
  const { log, button, field } = chatParts(page);

  await page.getByRole("list", { name: "Running in the background" }).getByRole("link", { name: "Survey" }).waitFor();
  await screenshots(page, "chat-delegating");
  await log.getByRole("link", { name: "Open the chat of: Survey the tests" }).click();
  await log.getByText("There are 412.").waitFor();
  expect(await field.count()).toBe(0);
  await page.getByRole("link", { name: "Back to its parent" }).click();

  parent.context.emit({ type: "subagentEnded", id: "task", ok: true });
  parent.context.emit({ type: "toolEnded", id: "task", ok: true, output: "412" });
  parent.end("I have handed it on.");
  (await host.turn("**changelog**")).end("The changelog is written.");
  (await host.turn("has finished")).fail("The model is overloaded.");
  const notice = log.getByRole("article").filter({ hasText: "Notice from Hostler" });
  await button("Resume").waitFor();
  await expectAccessible(page);
  await screenshots(page, "chat-notice");
  await button("Resume").click();
  (await host.turn("has finished")).end("All done.");
  await log.getByText("All done.").waitFor();
  expect(await button("Resume").count()).toBe(0);

  await notice.getByRole("link", { name: "open" }).click();
  const sender = log.getByRole("heading", { name: "From Scripted Plan the release" });
  await sender.waitFor();
  await screenshots(page, "chat-child");
  expect(await button("Edit the message").count()).toBe(0);
  await sender.getByRole("link").click();
  await log.getByText("I have handed it on.").waitFor();
});

test("fetches a large output or edit only when asked, and shows it in steps", async () => {
  const host = await stage((turn) => {
    useTool(turn, command("cat log"), `${"line\n".repeat(18_000)}the last line`);
    const edits = [
      { path: "one.txt", before: "old\n", after: "new\n" },
      { path: "two.txt", before: "", after: `${"x".repeat(99)}\n`.repeat(700) },
    ];
    useTool(turn, { title: "Edit two files", edits }, "");
    turn.end();
  });
  const chat = await host.openChat();
  await chat.send("Show the log");
  const { log, button } = chatParts(await openPage(host, sessionPath(chat)));
  const output = log.getByRole("figure", { name: "Output" }).locator("pre");

  await button("Run cat log").click();
  expect(await output.innerText()).toContain("cut short");
  await button("Load the whole output (88 KB)").click();
  await button(/^Show more/).click();

  await expect.poll(async () => (await output.textContent())!.slice(-18)).toBe("line\nthe last line");
  await button("Edit two files").click();
  await log.getByRole("code").getByText("two.txt").waitFor();
  await log.getByText("new", { exact: true }).waitFor();
});

test("keeps hostile Markdown inert, and fetches nothing that it names", async () => {
  const payload = "window.attacked=1";
  const hostile = [
    `<script>${payload}</script>`,
    `<img src=x onerror="${payload}"> <iframe src="http://127.0.0.1:9/frame"></iframe> <style>*{display:none}</style>`,
    `[one](javascript:${payload}) [two](JaVaScRiPt:${payload}) [three](java&#115;cript:${payload}) <javascript:${payload}>`,
    `[four](data:text/html,hello) [five](file:///tmp/x) [six](//127.0.0.1:9/) [seven](/healthz) [eight][ref]`,
    `[ref]: vbscript:${payload}`,
    `![tracker](http://127.0.0.1:9/pixel.png?secret) ![own](/healthz) ![svg](data:image/svg+xml;base64,PHN2Zy8+)`,
    `\`\`\`"><img src=x onerror="${payload}">\n</code><script>${payload}</script>\n\`\`\``,
    `${">".repeat(5000)} deep`,
    `${"*".repeat(1500)}deep${"*".repeat(1500)}`,
    "*a _b ".repeat(5000),
    "[fine](http://127.0.0.1:9/page) The end.",
  ].join("\n\n");
  const host = await stage((turn) => {
    useTool(turn, { title: hostile, input: { [hostile.slice(0, 80)]: hostile.slice(0, 200) } }, hostile.slice(0, 900));
    turn.end(hostile);
  });
  const chat = await host.openChat();
  await chat.send(hostile);
  const page = await openPage(host, "/");
  await page.getByRole("heading", { name: "Sessions" }).waitFor();
  const requested: string[] = [];
  page.on("request", (request) => requested.push(new URL(request.url()).pathname));
  await page.goto(sessionPath(chat));
  const { log, button } = chatParts(page);

  await log.getByRole("link", { name: "fine" }).waitFor();
  const outside = await log
    .locator("a:not([href^='/s/'])")
    .evaluateAll((links) => links.map((link) => [link.href, link.rel]));
  expect(outside.filter(([href]) => !href.endsWith("/frame"))).toEqual([
    ["http://127.0.0.1:9/pixel.png?secret", "noopener noreferrer"],
    ["http://127.0.0.1:9/page", "noopener noreferrer"],
  ]);
  await log.getByText("one", { exact: true }).click();
  await button(/^<script>/).click();
  await log.getByRole("figure", { name: "Output" }).waitFor();

  expect(await log.locator("script, img, iframe, style").count()).toBe(0);
  expect(await page.evaluate("window.attacked")).toBeUndefined();
  expect(requested.filter((path) => !/^\/(assets|s)\//.test(path))).toEqual([]);
});

test("opens on the last turns, pages back in place, follows a reply until scrolled away, and links to a turn", async () => {
  const host = await stage((turn) => {
    if (turn.text === "Stream") return;
    // Rows of unlike heights make the list correct its position as it measures them.
    for (const title of ["Read", "Search"]) useTool(turn, { title }, "");
    turn.end(`${"More.\n\n".repeat(host.turns.length % 7)}Answer to ${turn.text}.`);
  });
  const chat = await host.openChat();
  const ids: string[] = [];
  for (let index = 0; index < 150; index++) ids.push((await chat.send(`question ${index}`)).id);
  const page = await openPage(host, sessionPath(chat));
  const { log, button, send } = chatParts(page);

  await expectInView(log, "Answer to question 149.");
  expect(await log.getByRole("article").count()).toBeLessThan(20);

  const heightOf = () => log.evaluate((element) => element.scrollHeight);
  const before = await heightOf();
  await log.evaluate((element) => element.scrollTo(0, 0));
  await expect.poll(heightOf).toBeGreaterThan(before * 2);
  await expectInView(log, "question 130");

  await send("Stream");
  const turn = await host.turn("Stream");
  const say = (label: string) => turn.say(`${"A paragraph.\n\n".repeat(40)}${label}\n\n`);
  say("First end");
  await expectInView(log, "First end");
  await log.hover();
  await page.mouse.wheel(0, -300);
  await button("Jump to the latest").waitFor();
  say("Second end");
  await log.getByText("Second end").waitFor();
  expect(await placeInView(log, "Second end")).toBeUndefined();
  await button("Jump to the latest").click();
  say("Third end");
  await expectInView(log, "Third end");

  for (const index of [0, 31, 100]) {
    await page.goto(`${sessionPath(chat)}?turn=${ids[index]}`);
    await expectInView(log, `question ${index}`);
  }
  await page.goto(`${sessionPath(chat)}?turn=gone`);
  await page.getByText("The linked turn is no longer in this chat.").waitFor();
  await expectInView(log, "Third end");
});
