// What a transcript's damage, branches and size do to an import. The conformance suite has the real CLIs' files.
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { ConversationContext } from "../../src/app/index.ts";
import { replyText } from "../../src/client/index.ts";
import { TestHost, toolCalls } from "../support/host/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { userTurn } from "../support/host/wire.ts";

let host: TestHost;
beforeAll(async () => void (host = await TestHost.start()));
afterAll(() => host.close());

const AT = "2026-03-04T05:06:07.000Z";

function write(path: string, text: string): string {
  const file = join(host.sandbox.home, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

const linesOf = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const claudeFile = (text: string) => write(`.claude/projects/-project/${randomUUID()}.jsonl`, text);

function said(type: string, uuid: string, parentUuid: string | null, content: unknown, cwd = host.sandbox.root) {
  return { type, uuid, parentUuid, cwd, timestamp: AT, message: { content } };
}

/** Turn `name` of a Claude transcript, which follows the turn `after`. */
const exchange = (name: string, after?: string, reply = `Reply ${name}`) => [
  said("user", `ask-${name}`, after ? `reply-${after}` : null, `Ask ${name}`),
  said("assistant", `reply-${name}`, `ask-${name}`, [{ type: "text", text: reply }]),
];

async function imported(file: string, provider = "claude") {
  const result = await host.client.request("x-hostler/import", { provider, file });
  const chat = await host.chat(result.session);
  return { ...result, chat, replies: chat.state.turns.map(replyText) };
}

test("keeps the branch that the person ended on, with its title and its own time", async () => {
  const title = { type: "custom-title", customTitle: "Named by hand" };
  const file = claudeFile(linesOf([...exchange("a"), ...exchange("b", "a"), ...exchange("c", "a"), title]));
  const { replies, session } = await imported(file);
  expect(replies).toEqual(["Reply a", "Reply c"]);
  expect((await host.run(["tree", session])).stderr).toContain("it is in no task");
  const summary = (await host.sessions()).find(({ resource }) => resource === session);
  expect(summary).toMatchObject({ title: "Named by hand", createdAt: AT, modifiedAt: AT });
});

test("drops the turns that Codex rolled back, and reads an older rollout's prompts", async () => {
  const event = (payload: object) => ({ type: "event_msg", payload });
  const turn = (name: string) => [
    event({ type: "user_message", message: name }),
    { type: "response_item", payload: { type: "message", role: "assistant", content: [{ text: `Reply ${name}` }] } },
  ];
  const meta = { type: "session_meta", payload: { cwd: host.sandbox.root, source: "cli" } };
  const records = [meta, ...turn("a"), ...turn("b"), event({ type: "thread_rolled_back", num_turns: 1 })];
  const file = write(`.codex/sessions/2026/03/04/rollout-2026-${randomUUID()}.jsonl`, linesOf(records));
  expect((await imported(file, "codex")).replies).toEqual(["Reply a"]);
  appendFileSync(file, linesOf(turn("c")));
  expect((await imported(file, "codex")).replies).toEqual(["Reply a", "Reply c"]);
});

test("a transcript with a BOM, CRLF and blank lines reads like a clean one", async () => {
  const text = linesOf([...exchange("a", undefined, "One\u2028two\0"), ...exchange("b", "a")]);
  const { replies, problems } = await imported(claudeFile(`\ufeff${text.replaceAll("\n", "\r\n\r\n")}`));
  expect({ replies, problems }).toEqual({ replies: ["One\u2028two\0", "Reply b"], problems: [] });
});

test("a damaged line costs only itself", async () => {
  const [askA, replyA] = exchange("a");
  const text = `${linesOf([askA])}${JSON.stringify(replyA).slice(0, 40)}\n${linesOf([[], ...exchange("b", "a")])}`;
  expect(await imported(claudeFile(text))).toMatchObject({
    replies: ["", "Reply b"],
    problems: ["Left out line 2: cut off, or not JSON.", "Left out line 3: not a record."],
  });
});

test("however a transcript is cut between two imports, they add up to one", async () => {
  const names = Array.from({ length: 80 }, (_, index) => String(index));
  const text = linesOf(names.flatMap((name, index) => exchange(name, names[index - 1])));
  const property = fc.asyncProperty(fc.integer({ min: 400, max: text.length }), async (cut) => {
    const file = claudeFile(text.slice(0, cut));
    const first = await imported(file);
    appendFileSync(file, text.slice(cut));
    const [second, third] = await Promise.all([imported(file), imported(file)]);
    expect(first.addedTurns + second.addedTurns + third.addedTurns).toBe(80);
    expect(host.client.status).toBe("connected");
    const stored = await host.client.request("subscribe", { channel: first.chat.uri });
    expect(stored.snapshot.state.turns.map(replyText)).toEqual(names.map((name) => `Reply ${name}`));
  });
  await fc.assert(property, { seed: 7, numRuns: 10 });
});

test("large output is stored by reference, and a call with no result shows as skipped", async () => {
  const use = (id: string) => ({ type: "tool_use", id, name: "Bash", input: { command: id } });
  const records = [
    said("user", "ask", null, "Go"),
    said("assistant", "calls", "ask", [use("large"), use("unfinished")]),
    said("user", "result", "calls", [{ type: "tool_result", tool_use_id: "large", content: "x".repeat(200_000) }]),
    said("user", "stop", "result", [{ type: "text", text: "[Request interrupted by user]" }]),
  ];
  const [turn] = (await imported(claudeFile(linesOf(records)))).chat.state.turns;
  expect(turn.state).toBe("cancelled");
  expect(toolCalls(turn)).toMatchObject([
    { status: "completed", content: [{ type: "text" }, { type: "resource", sizeHint: 200_000 }] },
    { status: "cancelled" },
  ]);
});

test("a chat that was changed here is left as it is, and the person is told", async () => {
  const file = claudeFile(linesOf([...exchange("a"), ...exchange("b", "a")]));
  const { chat } = await imported(file);
  await chat.dispatch({ type: "chat/truncated", turnId: chat.state.turns[0].id });
  appendFileSync(file, linesOf(exchange("c", "b")));
  expect(await imported(file)).toMatchObject({
    replies: ["Reply a"],
    problems: [expect.stringContaining("both here")],
  });
});

test("a conversation whose folder is gone is imported, and found by search", async () => {
  const gone = join(host.sandbox.root, "gone");
  const { session } = await imported(claudeFile(linesOf([said("user", "ask", null, "About marmots", gone)])));
  expect((await host.run(["search", "marmots", "--json"])).stdout).toContain(session);
});

test("reads no file but an agent's own transcripts", async () => {
  const outside = write(`.claude/${randomUUID()}.jsonl`, linesOf(exchange("a")));
  await expect(imported(outside)).rejects.toThrow("is not one of claude's transcripts");
  await expect(imported(outside, "demo")).rejects.toThrow("cannot import");
});

test("a conversation that was opened ahead of a message gives way to one with the turns imported since", async () => {
  const turn = (name: string) => [
    { type: "prompt", text: name, images: [] },
    { type: "checkpoint", checkpoint: name },
  ];
  const file = write("puppet/own.jsonl", linesOf([{ type: "folder", cwd: host.sandbox.root }, ...turn("a")]));
  const transcripts = { folder: dirname(file), path: /^(own)\.jsonl$/, open: async () => (event: object) => [event] };
  const opened: ConversationContext[] = [];
  const rig = await puppetHost(undefined, {
    agent: { capabilities: { resume: true, fork: true, warmUp: true }, ownCli: async () => ({ transcripts }) },
    conversation: (context) => (opened.push(context), {}),
  });
  const wire = await rig.connect();
  const importIt = () => wire.result("x-hostler/import", { provider: "puppet", file });
  const { chat } = await wire.result("x-hostler/resolveTarget", { target: (await importIt()).session });
  await wire.dispatch(chat, { type: "chat/draftChanged", draft: { text: "And", origin: { kind: "user" } } });
  await expect.poll(() => opened).toHaveLength(1);

  appendFileSync(file, linesOf(turn("b")));
  await importIt();
  await wire.dispatch(chat, userTurn("And then?"));
  await rig.nextTurn();

  expect(opened.map(({ start }) => start.checkpoint)).toEqual(["a", "b"]);
});
