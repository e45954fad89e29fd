// Authority only narrows.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Choice, plainText } from "../../src/client/index.ts";
import { toolCalls } from "../support/host/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";
import type { ScriptedTurn } from "../support/scripted-agent.ts";

/** Writes the file that a prompt ends by naming, if its level lets it. */
async function writeIfAsked(turn: ScriptedTurn): Promise<void> {
  const name = /Write (\S+)$/.exec(turn.text)?.[1];
  if (!name) return;
  const use = { id: name, name: "write", title: name, input: {}, effect: { kind: "write", paths: [name] } } as const;
  if ((await turn.context.requestPermission(use)).allowed) writeFileSync(join(turn.context.cwd, name), "");
  turn.end();
}

const fullChild = { prompt: "Write one", provider: "beta", permissionLevel: "full", wait: true };

test("a read-only chat needs a person for a full child on another agent, and to give a full session work", async () => {
  const host = await scriptedHost({ play: writeIfAsked });
  const existing = await host.openChat({ level: "full" });
  const [chat, reader] = await host.begin("Coordinate", { level: "read-only", terms: { allowDelegation: true } });
  const attempts = [
    ["one", "create_session", fullChild],
    ["two", "send_message", { session: existing.uri, message: "Write two", wait: true }],
  ] as const;

  for (const [file, tool, input] of attempts) {
    const call = reader.call(tool, input);
    expect(plainText((await chat.confirmation()).invocationMessage)).toContain("full, is above this chat's, read-only");
    expect(existsSync(join(host.folder, file))).toBe(false);
    await chat.approve();
    await call;
    expect(existsSync(join(host.folder, file))).toBe(true);
  }
});

test("with a grant given ahead both go through, for that task alone", async () => {
  const host = await scriptedHost({ play: writeIfAsked });
  const existing = await host.openChat({ level: "full" });
  const [chat, reader] = await host.begin("Coordinate", { level: "read-only", terms: { grantLevel: "full" } });

  await reader.call("create_session", fullChild);
  await reader.call("send_message", { session: existing.uri, message: "Write two", wait: true });
  expect(["one", "two"].map((file) => existsSync(join(host.folder, file)))).toEqual([true, true]);

  reader.end();
  await chat.queue("Another task");
  const denied = (await host.turn("Another task")).attempt("create_session", fullChild);
  await chat.deny();
  expect(await denied).toMatchObject({ ok: false, text: expect.stringContaining("The user denied") });
  expect((await host.task(chat.uri)).used.created).toBe(0);
});

test("a grant covers no level above its own, and a child has its caller's level by default", async () => {
  const host = await scriptedHost();
  const [chat, reader] = await host.begin("Coordinate", { level: "read-only", terms: { grantLevel: "edits" } });

  const child = await host.spawn(reader, "Job", { provider: "beta" });
  expect(child.context.settings.level).toBe("read-only");
  void reader.attempt("create_session", fullChild);
  expect((await chat.confirmation()).options.map(({ label }) => label)).toEqual([
    "Allow",
    "Allow delegation up to full for this task",
    "Deny",
  ]);
});

test("a fan-out of ten asks once, and the children may delegate too", async () => {
  const host = await scriptedHost();
  const [chat, parent] = await host.begin("Coordinate", { level: "ask", terms: { limits: { running: 20 } } });
  const calls = Array.from({ length: 10 }, (_, index) => parent.call("create_session", { prompt: `Job ${index}` }));

  await chat.approve(Choice.allowTask);

  await Promise.all(calls);
  await host.spawn(await host.turn("Job 9"), "Bottom job");
  expect(toolCalls(chat.state.activeTurn).filter(({ confirmed }) => confirmed === "user-action")).toHaveLength(1);
});

test("a reply never asks, even from a read-only chat in another project", async () => {
  const host = await scriptedHost();
  const reviewer = await host.openChat({ level: "read-only", folder: host.sandbox.folder() });
  const [chat, author] = await host.begin("Get a review");
  const sending = author.call("send_message", { session: reviewer.uri, message: "Review this" });
  await chat.approve();
  await sending;

  const { data } = await (await host.turn("Review this")).call("send_message", { session: chat.uri, message: "Fine" });

  expect(data.status).toBe("queued");
});

test.each([
  ["get_session_context", (uri: string) => ({ session: uri })],
  ["wait_for", (uri: string) => ({ chats: [uri] })],
  ["send_message", (uri: string) => ({ session: uri, message: "Hello" })],
  ["create_chat", (uri: string) => ({ session: uri, prompt: "Hello" })],
  ["delete_session", (uri: string) => ({ session: uri })],
])("%s asks for a session outside the tree and project, at full and with a grant", async (tool, inputFor) => {
  const host = await scriptedHost({ play: (turn) => turn.text.includes("Hello") && turn.end() });
  const [near, far] = [await host.openChat(), await host.openChat({ folder: host.sandbox.folder() })];
  const [chat, turn] = await host.begin("Coordinate", { terms: { grantLevel: "full" } });
  await turn.call(tool, inputFor(near.uri));

  const call = turn.attempt(tool, inputFor(far.uri));

  const { invocationMessage, options } = await chat.confirmation();
  expect(plainText(invocationMessage)).toContain("outside this chat's project and tree");
  expect(options.map(({ id }) => id)).toEqual([Choice.allowOnce, Choice.deny]);
  await chat.deny();
  expect((await call).ok).toBe(false);
});

test("a child in another project asks once, and is in the tree from then on", async () => {
  const host = await scriptedHost();
  const [chat, parent] = await host.begin("Coordinate");
  const spawning = host.spawn(parent, "Job", { workspace: host.sandbox.folder() });
  await chat.approve();
  const child = await spawning;

  expect((await parent.attempt("delete_session", { session: child.link })).ok).toBe(true);
});

test("a confirmation shows the agent, model, folder, level and the whole prompt", async () => {
  const host = await scriptedHost();
  const [chat, parent] = await host.begin("Coordinate", { level: "ask" });
  const prompt = `${"A long prompt. ".repeat(500)}The end.`;

  void parent.attempt("create_session", { prompt, provider: "beta", model: "m-1" });

  expect(plainText((await chat.confirmation()).invocationMessage)).toBe(
    `Agent: beta\nModel: m-1\nFolder: ${host.folder}\nPermission level: ask\nPrompt:\n${prompt}`,
  );
});

test("an approval does not cover a level that was raised while it was being asked for", async () => {
  const host = await scriptedHost();
  const target = await host.openChat({ level: "ask" });
  const [chat, sender] = await host.begin("Send it", { level: "ask" });
  const call = sender.attempt("send_message", { session: target.uri, message: "Hello" });
  await chat.confirmation();

  await target.setLevel("full");
  await chat.approve();

  expect(plainText((await chat.confirmation()).invocationMessage)).toContain("Permission level: full");
  await chat.deny();
  expect((await call).ok).toBe(false);
  expect(host.prompts("Hello")).toEqual([]);
});

test("an approval does not cover a limit that was reached while it was being asked for", async () => {
  const host = await scriptedHost();
  const [chat, parent] = await host.begin("Coordinate", { level: "ask", terms: { limits: { created: 1 } } });
  const calls = ["Job 1", "Job 2"].map((prompt) => parent.attempt("create_chat", { prompt }));

  await chat.approve();
  await chat.approve();

  expect(await Promise.all(calls)).toMatchObject([
    { ok: true },
    { ok: false, text: expect.stringContaining("1 of 1") },
  ]);
});
