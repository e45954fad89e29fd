// What a transcript's damage, branches and size do to an import. The conformance suite has the real CLIs' files.
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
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

function write(path: string, text: string | Buffer): string {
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

const event = (payload: object) => ({ type: "event_msg", payload });
const codexTurn = (name: string) => [
  event({ type: "user_message", message: name }),
  { type: "response_item", payload: { type: "message", role: "assistant", content: [{ text: `Reply ${name}` }] } },
];

/** A rollout that goes on from the `text` of the one with this `id`, if that is given. */
function rollout(names: string[], base?: { id: string; text: string }): string {
  const history_base = base && { thread_id: base.id, end_byte_offset: Buffer.byteLength(base.text) };
  const meta = { type: "session_meta", payload: { cwd: host.sandbox.root, source: "cli", history_base } };
  return linesOf([meta, ...names.flatMap(codexTurn)]);
}

const codexFile = (id: string, text: string) => write(`.codex/sessions/2026/03/04/rollout-2026-${id}.jsonl`, text);

/** As Codex puts a rollout away, though in one zstd block that is stored as it is. */
function archiveAndCompress(file: string): string {
  const bytes = readFileSync(file);
  const head = Buffer.from("28b52ffd0038000000", "hex");
  head.writeUIntLE(bytes.length * 8 + 1, 6, 3);
  const packed = write(`.codex/archived_sessions/${basename(file)}.zst`, Buffer.concat([head, bytes]));
  utimesSync(packed, new Date(AT), new Date(AT));
  rmSync(file);
  return packed;
}

async function listed(part: string) {
  const { items } = await host.client.request("x-hostler/importable", {});
  return items.filter(({ file }) => file.includes(part));
}

test("drops the turns that Codex rolled back, and reads an older rollout's prompts", async () => {
  const rolledBack = linesOf([event({ type: "thread_rolled_back", num_turns: 1 })]);
  const file = codexFile(randomUUID(), rollout(["a", "b"]) + rolledBack);
  expect((await imported(file, "codex")).replies).toEqual(["Reply a"]);
  appendFileSync(file, linesOf(codexTurn("c")));
  expect((await imported(file, "codex")).replies).toEqual(["Reply a", "Reply c"]);
});

test("follows a Codex conversation that is archived, compressed, taken back into a new file, and forked", async () => {
  const [id, sequel, fork] = [randomUUID(), randomUUID(), randomUUID()];
  const file = codexFile(id, rollout(["é", "b", "c"]));
  utimesSync(file, new Date(AT), new Date(AT));
  const { session } = await imported(file, "codex");
  const packed = archiveAndCompress(file);
  expect(await listed(id)).toMatchObject([{ file: packed, session, state: "imported" }]);

  const text = rollout(["d"], { id, text: rollout(["é"]) });
  const later = codexFile(`${id}_${sequel}`, text);
  expect(await listed(id)).toMatchObject([{ file: later, session, state: "grown" }]);
  const { chat } = await imported(later, "codex");
  await expect.poll(() => chat.state.turns.map(replyText)).toEqual(["Reply é", "Reply d"]);

  const forked = archiveAndCompress(codexFile(fork, rollout(["e"], { id: sequel, text })));
  expect(await imported(forked, "codex")).toMatchObject({ replies: ["Reply é", "Reply d", "Reply e"], problems: [] });
});

test("a line that unpacks to an enormous size is left out, and the rest is imported", async () => {
  const block = (size: number, kind: number, content: string) => {
    const head = Buffer.alloc(3);
    head.writeUIntLE(size * 8 + kind, 0, 3);
    return Buffer.concat([head, Buffer.from(content)]);
  };
  const [start, end] = [`${rollout(["a"])}{"type":"turn_context","payload":"`, `"}\n${linesOf(codexTurn("b"))}`];
  const repeats = Array.from({ length: 600 }, () => block(2 ** 17, 2, "x"));
  const blocks = [block(Buffer.byteLength(start), 0, start), ...repeats, block(end.length, 1, end)];
  const packed = Buffer.concat([Buffer.from("28b52ffd0038", "hex"), ...blocks]);
  expect(
    await imported(write(`.codex/sessions/rollout-2026-${randomUUID()}.jsonl.zst`, packed), "codex"),
  ).toMatchObject({
    replies: ["Reply a", "Reply b"],
    problems: ["Left out line 4: cut off, or not JSON."],
  });
});

test("a rollout that goes on from a missing one, or from itself, keeps its own turns and says so", async () => {
  const id = randomUUID();
  for (const [own, base] of [
    [id, id],
    [randomUUID(), randomUUID()],
  ]) {
    expect(await imported(codexFile(own, rollout(["b"], { id: base, text: rollout(["a"]) })), "codex")).toMatchObject({
      replies: ["Reply b"],
      problems: ["Left out line 1: the earlier turns, whose file is gone."],
    });
  }
});

test("follows a Copilot log that is cut short and then put aside, with its images", async () => {
  const log = `.copilot/session-state/${randomUUID()}/events`;
  const start = { type: "session.start", data: { context: { cwd: host.sandbox.root } } };
  const image = {
    type: "session.binary_asset",
    data: { assetId: "1", type: "image", mimeType: "image/png", data: "AA==" },
  };
  const turn = (day: number, attachments: object[] = []) => [
    { type: "user.message", timestamp: `2026-03-0${day}`, data: { content: "Ask", attachments } },
    { type: "assistant.message", data: { content: `Reply ${day}` } },
  ];
  const repliesIn = async (records: object[]) => {
    const { chat, problems } = await imported(write(`${log}.jsonl`, linesOf(records)), "copilot");
    const { turns } = (await host.client.request("subscribe", { channel: chat.uri })).snapshot.state;
    expect([problems, turns[0].message.attachments]).toMatchObject([[], [{ data: "AA==" }]]);
    return turns.map(replyText);
  };
  const first = [start, image, ...turn(1, [{ assetId: "1" }])];
  expect(await repliesIn([...first, ...turn(2), ...turn(3)])).toHaveLength(3);
  const rewound = [...first, ...turn(4), ...turn(5), ...turn(6)];
  expect(await repliesIn(rewound)).toEqual(["Reply 1", "Reply 4", "Reply 5", "Reply 6"]);

  write(`${log}.1.jsonl`, linesOf(rewound));
  const link = { type: "session.journal_link", data: { previousFile: "events.1.jsonl" } };
  const copies = [start, turn(1)[0]].map((record) => ({ ...record, checkpoint: true }));
  expect(await repliesIn([link, ...copies, ...turn(7)])).toEqual([1, 4, 5, 6, 7].map((day) => `Reply ${day}`));
});

test("a session that was deleted comes back only on request", async () => {
  const folder = host.sandbox.folder();
  const { session } = await imported(claudeFile(linesOf([said("user", "ask", null, "Forget it", folder)])));
  await host.client.request("disposeSession", { channel: session });

  expect(await host.run(["import", folder, "--json"])).toEqual({
    code: 0,
    stdout: "[]\n",
    stderr: "Left out 1 that you have deleted. --deleted brings them back.\n",
  });
  const { stdout } = await host.run(["import", folder, "--deleted", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([{ session, addedTurns: 1 }]);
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

test("an imported chat that was handed back to its CLI catches up when it is opened", async () => {
  const file = claudeFile(linesOf(exchange("a")));
  const { chat } = await imported(file);
  await host.client.request("x-hostler/resumeCommand", { target: chat.uri });
  appendFileSync(file, linesOf(exchange("b", "a")));
  await host.client.request("subscribe", { channel: chat.uri });
  expect(replyText(await chat.answered("Ask b"))).toBe("Reply b");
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
  const transcripts = {
    folders: [dirname(file)],
    path: /^(own)\.jsonl$/,
    open: async () => (event: object) => [event],
  };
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
