// Holds docs/protocol.md to the code, and to what a host really does on the wire.
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { isMethod } from "../../src/protocol/schemas/index.ts";
import { NatsServer } from "../support/fleet/nats-server.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { writeFile } from "../support/host/sandbox.ts";
import { ROOT, Wire } from "../support/host/wire.ts";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const PAGE = readFileSync(join(REPOSITORY, "docs/protocol.md"), "utf8");
const SERVICE = "https://service.invalid";

/** The rows of the table under a heading, without their backticks. */
function table(heading: string): string[][] {
  const section = PAGE.split(/^## /m).find((text) => text.split(/\r?\n/)[0] === heading)!;
  const rows = section.split("\n").filter((line) => line.startsWith("|"));
  return rows.slice(2).map((row) =>
    row
      .replaceAll("`", "")
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

const names = (rows: string[][]) => rows.map(([name]) => name!).toSorted();
const supported = (rows: string[][]) => rows.filter(([, support]) => support === "yes");
const unsupported = (rows: string[][]) => rows.filter(([, support]) => support === "no");

const REQUESTS = table("Requests");
const CHANNELS = table("Channels");
const OWN_METHODS = table("Hostler's methods");

function quotedIn(folder: string, pattern: RegExp): string[] {
  const files = readdirSync(join(REPOSITORY, folder), { recursive: true, encoding: "utf8" });
  const sources = files
    .filter((file) => file.endsWith(".ts"))
    .map((file) => readFileSync(join(REPOSITORY, folder, file)));
  return [...new Set(Array.from(sources.join("\n").matchAll(pattern), ([, name]) => name!))].toSorted();
}

function kindOf(channel: string): string | undefined {
  const patternOf = (uri: string) => new RegExp(`^${uri.replace("<id>", "[^/]+").replaceAll(/<.+?>/g, ".+")}$`);
  return CHANNELS.find(([, , uri]) => patternOf(uri!).test(channel))?.[0];
}

test("the page lists every request, channel kind, method and key, as the code has them", () => {
  expect([new Set(names(REQUESTS)).size, new Set(names(CHANNELS)).size]).toEqual([31, 12]);
  expect(names(REQUESTS).filter(isMethod)).toEqual(names(supported(REQUESTS)));
  expect(PAGE.replaceAll(/\s+/g, " ")).toContain(
    `${supported(REQUESTS).length} of the 31 requests and ${supported(CHANNELS).length} of the 12 channel kinds`,
  );
  expect(names([...OWN_METHODS, ...table("Hostler's notifications")])).toEqual(quotedIn("src", /"(x-hostler\/\w+)"/g));
  expect(names(table("Hostler's `_meta` keys"))).toEqual(quotedIn("src/protocol", /"(hostler\.\w+)"/g));
  expect(names(table("VS Code's `_meta` keys"))).toEqual(
    expect.arrayContaining(quotedIn("src/host", /"((?:vscode\.|agentHost\/)[\w.]+)"/g)),
  );
});

test("a tour of a host succeeds with all that the page calls supported, and with nothing else", async () => {
  const settings = { notifications: { quiet: { command: ["true"], on: [] } } };
  const rig = await puppetHost(settings, { agent: { protectedResource: { resource: SERVICE } } });
  const sent = vi.spyOn(Wire.prototype, "send");
  const wire = await rig.connect([ROOT]);
  const folder = rig.sandbox.project();
  const uriOf = (path: string) => pathToFileURL(join(folder, path)).href;

  await tourAgents(wire);
  writeFile(join(rig.sandbox.home, "node_modules/opencode-ai/package.json"), '{"version": "0.0.0"}');
  expect(await wire.result("x-hostler/installAgent", { provider: "opencode" })).toMatchObject({ provider: "opencode" });
  const opened = await rig.open(wire, { workingDirectories: [uriOf(".")] });
  const turnId = await rig.exchange(wire, opened.chat);
  await tourSession(wire, { ...opened, turnId, folder });
  await tourHistory(wire, opened.chat, turnId);
  await tourFiles(wire, uriOf, pathToFileURL(rig.sandbox.folder()).href);
  await tourChanges(wire, opened.session, uriOf);
  await tourTerminal(wire, uriOf("."));
  await tourFleet(wire);
  await tourImport(wire, rig.sandbox.home);
  await tourAutomations(wire, opened.chat, folder);
  await wire.result("disposeSession", { channel: opened.session });
  expect((await wire.result("listSessions")).items).toEqual([]);

  const again = await Wire.open(rig.host, wire.clientId);
  const resumed = await again.result("reconnect", {
    clientId: wire.clientId,
    lastSeenServerSeq: 0,
    subscriptions: [ROOT],
  });
  expect(resumed.type).toBe("replay");
  expect((await again.result("x-hostler/pair")).url).toBe(rig.host.url);
  expect(await again.result("x-hostler/devices", { revoke: [] })).toEqual({ devices: [] });
  const { token } = await again.result("x-hostler/rotateToken");
  await (await Wire.initialized({ url: rig.host.url, token })).result("x-hostler/stop");
  await rig.host.closed;

  const succeeded = sent.mock.calls.flatMap(([{ id, method }], index) =>
    id !== undefined && sent.mock.contexts[index].frames.some((frame) => frame.id === id && "result" in frame)
      ? method
      : [],
  );
  sent.mockRestore();
  const followed = wire.envelopes
    .filter(({ rejectionReason }) => !rejectionReason)
    .map(({ channel }) => kindOf(channel));
  expect(new Set(succeeded)).toEqual(new Set(names([...supported(REQUESTS), ...OWN_METHODS])));
  expect(new Set(followed)).toEqual(new Set(names(supported(CHANNELS))));
  expect([...wire.frames, ...again.frames].map(({ method }) => method)).toEqual(
    expect.arrayContaining(names(table("Hostler's notifications"))),
  );
});

test("all that the page calls unsupported is refused, and is not advertised", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect([ROOT]);
  const { session, chat } = await rig.open(wire);
  await rig.exchange(wire, chat);
  await wire.result("createChat", { channel: session, chat: "ahp-chat:/peer" });
  await wire.state("ahp-chat:/peer");

  expect(JSON.stringify(wire.frames)).not.toMatch(/"(telemetry|canvases|movable|mcpApp)":|"(mcp|ahp-otlp):/);
  for (const [method] of unsupported(REQUESTS)) expect((await wire.call(method!)).error?.code, method).toBe(-32601);
  for (const [, , uri] of unsupported(CHANNELS)) {
    expect((await wire.call("subscribe", { channel: uri!.replaceAll(/<|>/g, "") })).error?.code, uri).toBe(-32001);
  }
});

async function tourAgents(wire: Wire): Promise<void> {
  expect(await wire.result("ping")).toBeNull();
  expect(await wire.result("x-hostler/status")).toMatchObject({ pid: process.pid, sessions: 0 });
  await wire.result("authenticate", { resource: SERVICE, token: "pushed" });
  const { agents } = await wire.result("x-hostler/agents", { provider: "puppet", check: true });
  expect(agents).toMatchObject([{ state: "ready" }]);
  const model = await wire.result("x-hostler/resolveModel", { model: "Model One", provider: "puppet" });
  expect(model.id).toMatch(/m-1$/);
}

async function tourSession(wire: Wire, { session, chat, turnId, folder }): Promise<void> {
  const where = { workingDirectory: pathToFileURL(folder).href };
  expect((await wire.result("resolveSessionConfig", where)).values.permissionLevel).toBe("ask");
  const branches = await wire.result("sessionConfigCompletions", { ...where, property: "branch" });
  expect(branches.items).toMatchObject([{ value: "main" }]);
  expect(await wire.result("x-hostler/trust", { folder, trusted: true })).toEqual({ folder, trusted: true });
  expect((await wire.result("x-hostler/admitCaller", { name: "Editor", folder })).session).toMatch(/^ahp-session:/);
  expect((await wire.result("listSessions")).items).toMatchObject([{ resource: session }]);
  const { items } = await wire.result("completions", { channel: chat, kind: "userMessage", text: "@READ", offset: 5 });
  expect(items).toMatchObject([{ insertText: expect.stringContaining("README.md") }]);

  const fork = "ahp-chat:/fork";
  await wire.result("createChat", { channel: session, chat: fork, source: { kind: "fork", chat, turnId } });
  await wire.result("fetchTurns", { channel: fork });
  expect((await wire.action(({ type }) => type === "chat/turnsLoaded")).turns).toHaveLength(1);
  await wire.result("disposeChat", { channel: fork });

  const task = { target: session };
  expect(await wire.result("x-hostler/resolveTarget", task)).toMatchObject({ session, chat });
  expect(await wire.result("x-hostler/task", task)).toMatchObject({ state: "active" });
  expect((await wire.result("x-hostler/extendTask", { ...task, limits: { depth: 5 } })).limits.depth).toBe(5);
  expect((await wire.result("x-hostler/tasks", task)).tasks[0]).toMatchObject({ chats: 1 });
  expect((await wire.result("x-hostler/timeline", task)).events[0]).toMatchObject({ kind: "message", chat });
  expect(await wire.result("x-hostler/stopTask", task)).toMatchObject({ state: "stopped" });
  await wire.result("x-hostler/resumeInbox", task);

  const entries = [{ id: "e", text: "Why?" }];
  const annotation = { id: "a", origin: { session }, resource: where.workingDirectory, resolved: false, entries };
  await wire.dispatch(`${session}/annotations`, { type: "annotations/set", annotation });
  expect(await wire.state(`${session}/annotations`)).toEqual({ annotations: [annotation] });
}

async function tourFiles(wire: Wire, uriOf: (path: string) => string, outside: string): Promise<void> {
  const { channel } = await wire.result("createResourceWatch", { uri: uriOf("."), recursive: true });
  await wire.state(channel);
  await wire.result("resourceMkdir", { uri: uriOf("notes") });
  await wire.result("resourceWrite", { uri: uriOf("notes/a"), data: "one\n", encoding: "utf-8" });
  await wire.result("resourceCopy", { source: uriOf("notes/a"), destination: uriOf("notes/b") });
  await wire.result("resourceMove", { source: uriOf("notes/b"), destination: uriOf("notes/c") });
  await wire.result("resourceDelete", { uri: uriOf("notes/a") });
  expect((await wire.result("resourceList", { uri: uriOf("notes") })).entries).toEqual([{ name: "c", type: "file" }]);
  expect((await wire.result("resourceRead", { uri: uriOf("notes/c") })).data).toBe("one\n");
  expect(atob((await wire.result("x-hostler/readRange", { uri: uriOf("notes/c"), offset: 1 })).data)).toBe("ne\n");
  await wire.action(({ type }) => type === "resourceWatch/changed");

  await wire.result("resourceRequest", { uri: outside, read: true });
  expect(await wire.result("resourceResolve", { uri: outside })).toMatchObject({ type: "directory" });
}

async function tourChanges(wire: Wire, session: string, uriOf: (path: string) => string): Promise<void> {
  const { changesets } = await wire.state(session);
  const channel = changesets.find(({ changeKind }) => changeKind === "uncommitted").uriTemplate;
  await wire.state(channel);
  await wire.action(({ type }) => type.startsWith("changeset/"));
  const changed = async () =>
    (await wire.result("x-hostler/changes", { channel })).files.map(({ edit }) => edit.after.uri);

  expect(await changed()).toEqual([uriOf("notes/c")]);
  expect(atob((await wire.result("x-hostler/patch", { channel })).data)).toContain("+one");
  const target = { kind: "resource", resource: uriOf("notes/c") };
  await wire.result("invokeChangesetOperation", { channel, operationId: "discard-changes", target });
  expect(await changed()).toEqual([]);
}

async function tourFleet(wire: Wire): Promise<void> {
  const server = await NatsServer.start(["tour"]);
  onTestFinished(() => server.close());
  await wire.result("x-hostler/joinFleet", { url: server.url, name: "tour", credsFile: server.credsOf("tour") });
  expect((await wire.result("x-hostler/fleet")).machines).toMatchObject([{ name: "tour", isLocal: true }]);
  expect(await wire.result("x-hostler/place", { machine: "any" })).toBeNull();
  expect(await wire.result("x-hostler/leaveFleet")).toEqual({ name: "tour" });
}

async function tourImport(wire: Wire, home: string): Promise<void> {
  const prompt = { type: "user", cwd: home, message: { content: "Hello" } };
  writeFile(join(home, ".claude/projects/home", `${randomUUID()}.jsonl`), JSON.stringify(prompt));
  const [item] = (await wire.result("x-hostler/importable")).items;
  const { session } = await wire.result("x-hostler/import", item);
  expect(await wire.result("x-hostler/resumeCommand", { target: session })).toMatchObject({ folder: home });
  await wire.result("disposeSession", { channel: session });
}

async function tourTerminal(wire: Wire, cwd: string): Promise<void> {
  const channel = "ahp-terminal:/tour";
  await wire.result("createTerminal", { channel, cwd, claim: { kind: "client", clientId: wire.clientId } });
  await wire.state(channel);
  wire.send({
    method: "dispatchAction",
    params: { channel, clientSeq: 0, action: { type: "terminal/input", data: "exit 7\r" } },
  });
  expect(await wire.action(({ type }) => type === "terminal/exited")).toMatchObject({ exitCode: 7 });
  await wire.result("disposeTerminal", { channel });
}

async function tourHistory(wire: Wire, chat: string, turnId: string): Promise<void> {
  const { hits } = await wire.result("x-hostler/search", { query: "hi" });
  expect(hits).toContainEqual(expect.objectContaining({ chat, turn: { id: turnId, number: 1 } }));
  expect((await wire.result("x-hostler/usage")).total.costUnknown).toBe(true);
  expect((await wire.result("x-hostler/outline", { target: chat })).sessions[0].chats[0].chat).toBe(chat);
  expect((await wire.result("x-hostler/turns", { channel: chat })).turns[0].id).toBe(turnId);
}

async function tourAutomations(wire: Wire, chat: string, folder: string): Promise<void> {
  const [channel, automation] = ["ahp-automations://", "ahp-automation:/tour"];
  const message = { text: "Review it.", origin: { kind: "automation" } };
  const session = { provider: "puppet", workingDirectories: [folder] };
  const definition = { title: "Tour", message, session, enabled: true, triggers: [] };
  await wire.state(channel);
  await wire.dispatch(channel, { type: "automation/createRequested", resource: automation, definition });
  const { resource: run } = await wire.result("runAutomation", { channel, automation, requestId: "1" });
  const { primarySession } = await vi.waitUntil(async () => {
    const state = await wire.state(run);
    return state.primarySession && state;
  }, 30_000);
  await wire.dispatch(run, { type: "automationRun/cancelRequested" });
  expect((await wire.state(run)).lifecycle.status).toBe("cancelled");
  await wire.result("disposeSession", { channel: primarySession });

  expect(await wire.result("fetchAutomationRuns", { channel, automation })).toEqual({});
  expect(await wire.result("listAutomationTriggerDefinitions")).toEqual({ items: [] });
  const preview = await wire.result("x-hostler/previewSchedule", { expression: "0 9 * * *", timeZone: "UTC" });
  expect(preview.times).toEqual(Array(5).fill(expect.stringContaining("T09:00")));
  expect(await wire.result("x-hostler/testNotifications")).toEqual({ trials: [{ name: "quiet" }] });
  expect(await wire.result("x-hostler/resumeLater", { target: chat, cancel: true })).toEqual({});
}
