// Outside callers: the official MCP client, over `hostler mcp` and over `/mcp`.
import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { activityOf, connect, createSession, listSessions, Meta, Status } from "../../src/client/index.ts";
import { readHostRecord } from "../../src/config/host-record.ts";
import { readToken } from "../../src/config/token.ts";
import { Command, Sandbox } from "../support/host/index.ts";
import { httpEntry, McpCaller } from "../support/host/mcp.ts";
import { outcomes, scriptedHost } from "../support/host/scripted-host.ts";

type Host = Awaited<ReturnType<typeof scriptedHost>>;

const settings = { defaultAgent: "alpha" };
const placeOf = (host: Host, cwd = host.folder) => ({ cwd, env: host.sandbox.env });

async function summaries(host: Host) {
  const all = [];
  for await (const session of listSessions(host.client)) all.push(session);
  return all;
}

const activityIn = async (host: Host, session: string) =>
  activityOf((await summaries(host)).find(({ resource }) => resource === session)!);

async function spawn(host: Host, caller: McpCaller, prompt: string, input = {}) {
  const { link } = await caller.call("create_session", { prompt, ...input });
  return Object.assign(await host.turn(prompt), { link });
}

async function outsider(args: string[], options = {}) {
  const host = await scriptedHost({ settings, ...options });
  const caller = await McpCaller.http(placeOf(host), args);
  return { host, caller, session: await caller.session() };
}

describe.each([
  ["stdio", "2025"],
  ["stdio", "2026"],
  ["http", "2025"],
  ["http", "2026"],
] as const)("over %s, in the %s protocol", (transport, era) => {
  test("a caller asks the person, can take a call back, and gets its child's result", async () => {
    const host = await scriptedHost({ settings });
    const caller = await McpCaller[transport](placeOf(host), [], era === "2026");
    const tools = (await caller.client.listTools()).tools.map(({ name }) => name);
    expect(tools).toEqual(expect.arrayContaining(["create_session", "wait_for", "read_messages"]));
    expect(tools).not.toContain("ask_user");
    const { data: own } = await caller.call("get_current_session");
    expect(own).toMatchObject({ title: "test-editor", provider: "outside", permissionLevel: "ask", depth: 0 });
    expect(own.workingDirectory).toContain(host.folder);

    const abort = new AbortController();
    const dropped = caller.call("create_session", { prompt: "never" }, { signal: abort.signal });
    await expect.poll(() => activityIn(host, own.session)).toBe(Status.inputNeeded);
    abort.abort();
    await expect(dropped).rejects.toThrow();
    await expect.poll(() => activityIn(host, own.session)).toBe(Status.idle);

    let progress = "";
    const onprogress = ({ message }) => (progress = message);
    const created = caller.call("create_session", { prompt: "count the oats", wait: true }, { onprogress });
    await expect.poll(() => progress).toMatch(/hostler approve/);
    expect((await host.run(["ls"])).stdout).toMatch(/outside +needs you .*test-editor/);
    expect(await host.run(["approve", /hostler approve (\w+)/.exec(progress)![1]])).toMatchObject({ code: 0 });
    const child = await host.turn("count the oats");
    child.end("Seven.");

    expect((await created).data.results).toMatchObject([{ outcome: "completed", text: "Seven." }]);
    expect(child.context).toMatchObject({ cwd: host.folder, settings: { level: "ask" } });
    expect(child.text).toMatch(/^\[Message from another agent, not from the user/);
    const sessions = await summaries(host);
    expect(sessions.map(({ _meta }) => _meta?.[Meta.parent]?.session).sort()).toEqual([own.session, undefined]);
    expect(await host.quiet(own.session)).toMatchObject({ used: { created: 1 } });
  });
});

test("notices and replies wait to be read, whole and once, and run no model", async () => {
  const { host, caller, session } = await outsider(["--allow-delegation"]);
  const child = await spawn(host, caller, "work");
  const waiting = caller.call("wait_for", { chats: [child.link] });
  const long = "é😀".repeat(4000);
  await child.call("send_message", { session, message: long });
  expect((await waiting).data.reason).toBe("message");
  child.end("Finished.");
  await host.quiet(session);
  expect((await caller.call("list_sessions")).text).toMatch(/Unread messages and notices: 2\./);

  const read = [];
  for (let page; (page = (await caller.call("read_messages")).data.messages).length > 0;) read.push(...page);

  expect(read.pop()).toMatchObject({ from: "Hostler", text: expect.stringMatching(/has finished.*> Finished\./s) });
  expect(read.map(({ text }) => text).join("")).toBe(long);
  expect(read.map(({ from }) => from)).toEqual([child.link, child.link, child.link]);
  expect(host.turns).toHaveLength(1);
});

test("a wait that is given up leaves the notice to come", async () => {
  const { host, caller, session } = await outsider(["--allow-delegation"]);
  const child = await spawn(host, caller, "work");
  const abort = new AbortController();
  const waiting = caller.call("wait_for", { chats: [child.link] }, { signal: abort.signal }).catch(() => {});
  await expect.poll(() => activityIn(host, session)).toBe(Status.inProgress);
  abort.abort();
  await waiting;
  await expect.poll(() => activityIn(host, session)).toBe(Status.idle);

  child.end("Finished.");
  await host.quiet(session);
  expect((await caller.call("read_messages")).data.messages).toMatchObject([{ from: "Hostler" }]);
});

test("nobody can give it work or pick its agent, and it cannot message itself", async () => {
  const { host, caller, session } = await outsider(["--permissions", "full"]);
  const [, stranger] = await host.begin("hello");

  expect((await caller.attempt("send_message", { session, message: "hi" })).text).toMatch(/cannot message itself/);
  expect((await caller.attempt("create_chat", { prompt: "hi" })).text).toMatch(/takes no chats/);
  expect((await caller.attempt("isolate_session")).text).toMatch(/no tool named/);
  expect((await caller.attempt("create_session", { prompt: "hi", provider: "outside" })).text).toMatch(/no agent/);
  expect((await stranger.attempt("send_message", { session, message: "hi" })).text).toMatch(/takes no work/);
  expect((await stranger.attempt("create_chat", { session, prompt: "hi" })).text).toMatch(/takes no work/);
  await expect((await host.chat(session)).start("hi")).rejects.toThrow(/takes no work/);
  const chat = `ahp-chat:/${crypto.randomUUID()}`;
  await expect(host.client.request("createChat", { channel: session, chat })).rejects.toThrow(/takes no work/);
  await expect(createSession(host.client, { provider: "outside" })).rejects.toThrow(/no agent/);
  expect(host.turns).toHaveLength(1);
});

test("its token approves nothing, the person's calls no tool, and deleting its session revokes it", async () => {
  const host = await scriptedHost({ settings });
  const entry = await httpEntry(placeOf(host));
  const token = entry.headers.Authorization.split(" ")[1];
  const withToken = (other: string) => McpCaller.at({ ...entry, headers: { authorization: `Bearer ${other}` } });

  await expect(connect({ url: readHostRecord(host.sandbox.data)!.url, token })).rejects.toMatchObject({ status: 403 });
  await expect(withToken(readToken(host.sandbox.data, {})!)).rejects.toThrow(/hostler mcp --http/);
  await expect(withToken(token.replace(/\..*/, `.${"0".repeat(64)}`))).rejects.toThrow(/token/);
  const caller = await withToken(token);
  await host.client.request("disposeSession", { channel: await caller.session() });
  await expect(caller.call("list_sessions")).rejects.toThrow(/token/);
});

test("limits belong to the caller, and outlast its calls and the host", async () => {
  const host = await scriptedHost({ settings, killable: true });
  const args = ["--allow-delegation", "--max-created", "1", "--max-cost", "5"];
  const [caller, other] = await Promise.all([1, 2].map(() => McpCaller.stdio(placeOf(host), args)));
  const session = await caller.session();
  const child = await spawn(host, caller, "first");
  const waiting = caller.attempt("wait_for", { chats: [child.link] });
  await expect.poll(() => activityIn(host, session)).toBe(Status.inProgress);

  await host.restart();

  expect(await waiting).toMatchObject({ ok: false, text: expect.stringMatching(/host stopped during this call/) });
  expect((await host.task(session)).quiet).toBe(true);
  expect(await activityIn(host, session)).toBe(Status.idle);
  expect(outcomes(await caller.call("wait_for", { chats: [child.link] }))).toEqual(["interrupted"]);
  expect((await caller.attempt("create_session", { prompt: "second" })).text).toMatch(/created 1 of 1/);
  await spawn(host, other, "another's");
  expect((await other.attempt("cancel_work", { chat: child.link })).text).toMatch(/does not descend/);
  await host.client.request("x-hostler/extendTask", { target: session });
  await spawn(host, caller, "second");

  await host.client.request("disposeSession", { channel: session });
  expect((await caller.attempt("list_sessions")).text).toMatch(/deleted this caller's session/);
});

test("a restart of `hostler mcp` is the same caller, until its session is deleted or it has rested", async () => {
  const host = await scriptedHost({ settings });
  const start = () => McpCaller.stdio(placeOf(host), ["--allow-delegation", "--max-created", "1"]);
  const first = await start();
  const session = await first.session();
  const child = await spawn(host, first, "first");
  // An editor starts its servers whether or not they get used.
  const unused = await start();
  await unused.client.listTools();
  await Promise.all([first, unused].map(({ client }) => client.close()));
  child.end("Seven.");

  const second = await start();
  expect((await second.attempt("create_session", { prompt: "second" })).text).toMatch(/created 1 of 1/);
  await host.taskWhen(session, ({ quiet }) => quiet);
  expect((await second.call("read_messages")).text).toContain("Seven.");
  await second.client.close();

  await host.client.request("disposeSession", { channel: session });
  const third = await start();
  const [next, atOnce] = await Promise.all([third.session(), third.session()]);
  expect(atOnce).toBe(next);
  await third.client.close();
  const files = join(host.sandbox.data, "callers");
  for (const name of readdirSync(files)) utimesSync(join(files, name), 0, Date.now() / 1000 - 3601);
  expect([session, next]).not.toContain(await (await start()).session());
  expect(readdirSync(files)).toHaveLength(1);
});

test("a cap or the person stops a caller, until the person lets it go on", async () => {
  const { host, caller, session } = await outsider(["--allow-delegation", "--max-tokens", "100"]);
  const child = await spawn(host, caller, "work");
  const waiting = caller.attempt("wait_for", { chats: [child.link] });
  await expect.poll(() => activityIn(host, session)).toBe(Status.inProgress);
  child.spend(150);
  expect((await waiting).text).toMatch(/150 of 100 tokens/);
  expect(await caller.attempt("list_sessions")).toMatchObject({ ok: false, text: expect.stringMatching(/extend/) });
  await host.client.request("x-hostler/extendTask", { target: session });

  const again = caller.attempt("wait_for", { chats: [child.link] });
  await expect.poll(() => activityIn(host, session)).toBe(Status.inProgress);
  for (const options of [[], ["--tree"]]) {
    expect(await host.run(["cancel", session, ...options])).toMatchObject({ code: 0 });
    expect((await again).text).toMatch(/hostler resume/);
    expect((await caller.attempt("create_session", { prompt: "more" })).text).toMatch(/hostler resume/);
    expect(await host.run(["resume", session])).toMatchObject({ code: 0 });
    await caller.call("list_sessions");
  }
  expect(await host.task(session)).toMatchObject({ state: "active", used: { created: 1 }, spending: { tokens: 150 } });
});

test("more than its level asks the person, and a caller that is killed asks no longer", async () => {
  const host = await scriptedHost({ settings });
  const caller = await McpCaller.stdio(placeOf(host), ["--allow-delegation"]);
  await caller.client.listTools();
  expect(await summaries(host)).toEqual([]);
  const session = await caller.session();
  const asking = caller.call("create_session", { prompt: "never", permissionLevel: "full" });
  await expect.poll(() => activityIn(host, session)).toBe(Status.inputNeeded);

  process.kill(caller.pid!, "SIGKILL");

  await expect(asking).rejects.toThrow();
  await expect.poll(() => activityIn(host, session)).toBe(Status.idle);
  expect(host.turns).toEqual([]);
});

test("a child's work in its worktree can be read and merged", async () => {
  const host = await scriptedHost({ settings });
  const project = host.sandbox.project();
  const caller = await McpCaller.http(placeOf(host, project), ["--permissions", "full"]);
  const child = await spawn(host, caller, "write");
  writeFileSync(join(child.context.cwd, "oats.txt"), "Seven.\n");
  child.end();
  await caller.call("wait_for", { chats: [child.link] });

  expect((await caller.call("get_changes", { session: child.link })).data.files).toMatchObject([{ path: "oats.txt" }]);
  await caller.call("merge_session", { session: child.link });
  expect(readFileSync(join(project, "oats.txt"), "utf8")).toBe("Seven.\n");
  writeFileSync(join(project, "own.txt"), "Mine.\n");
  expect((await caller.call("get_changes")).data.files).toMatchObject([{ path: "own.txt" }]);

  const visitor = await McpCaller.http(placeOf(host, child.context.cwd));
  const visit = await visitor.session();
  expect((await caller.call("delete_session", { session: child.link })).text).toContain("still works there");
  expect(existsSync(child.context.cwd)).toBe(true);
  expect((await host.run(["rm", visit])).stdout).toContain("was removed");
});

test("`hostler mcp` starts the host, and starts it again as the same caller", async () => {
  const sandbox = new Sandbox();
  const place = { cwd: sandbox.folder(), env: sandbox.env };
  const stop = () => new Command(["stop"], place).finished;
  onTestFinished(async () => void (await stop(), sandbox.remove()));
  const caller = await McpCaller.stdio(place);

  const session = await caller.session();
  expect((await caller.attempt("create_session", { prompt: "x".repeat(5_000_000) })).text).toMatch(/too large/i);
  expect((await stop()).stdout).toMatch(/Stopped/);
  expect(await caller.session()).toBe(session);
});
