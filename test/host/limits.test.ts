// Each limit, on a host with a small heap.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Choice } from "../../src/client/index.ts";
import * as limits from "../../src/protocol/limits.ts";
import { MEGABYTE } from "../../src/protocol/sizes.ts";
import { logOf } from "../support/host/exposure.ts";
import { ask, bearer, UPGRADE } from "../support/host/http.ts";
import { TestHost } from "../support/host/index.ts";
import { ROOT, userTurn, Wire } from "../support/host/wire.ts";

let host: TestHost;
let folder: string;

beforeAll(async () => {
  host = await TestHost.start({ env: { NODE_OPTIONS: "--max-old-space-size=256" } });
  folder = host.sandbox.folder();
});
afterEach(async () => expect(await host.client.request("ping")).toBeNull());
afterAll(() => host.close());

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at));
const closeReason = async ({ socket }: Wire): Promise<string> => String((await once(socket, "close"))[1]);
const metric = async (name: string): Promise<number> =>
  Number(new RegExp(`^${name} (.*)`, "m").exec((await ask(host.url, "/metrics", bearer(host.token))).body)![1]);

async function openChat(wire: Wire): Promise<string> {
  const channel = `ahp-session:/${randomUUID()}`;
  await wire.result("createSession", { channel, provider: "demo", workingDirectories: [pathToFileURL(folder).href] });
  return (await wire.state(channel)).defaultChat;
}

/** A chat whose turn waits for a confirmation, so that messages queue. */
async function busyChat(wire: Wire) {
  const chat = await openChat(wire);
  await wire.dispatch(chat, userTurn("confirm"));
  return async (message: object, id: string = randomUUID()): Promise<string | undefined> => {
    const action = { type: "chat/pendingMessageSet", kind: "queued", id };
    const echo = await wire.dispatch(chat, {
      ...action,
      message: { text: "Hi", origin: { kind: "user" }, ...message },
    });
    return echo.rejectionReason;
  };
}

test("the page of limits states each one that the code has", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const amounts = Object.values(limits).flatMap((limit) => (typeof limit === "number" ? limit : Object.values(limit)));
  for (const amount of amounts) {
    const spellings = [amount.toLocaleString("en"), `${amount / MEGABYTE} MB`, `${amount / 1024} ?K`];
    expect(page).toMatch(new RegExp(`(?<![\\d,])(${spellings.join("|")})(?!,?\\d)`));
  }
});

test.each([
  ["bytes", () => `"${"x".repeat(limits.MAX_FRAME_BYTES)}"`, "A frame is at most 32 MB."],
  ["values", () => `[${"{},".repeat(10_000_000)}{}]`, "A frame holds at most 500000 JSON values."],
  ["brackets", () => "[".repeat(30_000_000), "A frame holds at most 500000 JSON values."],
])("a frame of too many %s closes its connection", async (_, frame, reason) => {
  const wire = await Wire.initialized(host);
  wire.socket.send(frame());
  expect(await closeReason(wire)).toBe(reason);
});

test("JSON that nests too deep is refused, and punctuation in a string is only text", async () => {
  const wire = await Wire.initialized(host);
  wire.socket.send(`{"id":"deep","method":"listSessions","params":${"[".repeat(100_000)}${"]".repeat(100_000)}}`);
  expect((await wire.frame(({ id }) => id === "deep")).error.message).toContain("at most 64 levels");
  expect(await wire.result("ping", { padding: '\\"{[,'.repeat(limits.MAX_JSON_VALUES) })).toBeNull();
});

test("a message's text, its attachments and a chat's queue are each bounded", async () => {
  const queue = await busyChat(await Wire.initialized(host));
  const image = (bytes: number) => ({
    attachments: [
      {
        type: "embeddedResource",
        label: "Shot",
        contentType: "image/png",
        data: Buffer.alloc(bytes).toString("base64"),
      },
    ],
  });
  const longest = { text: "x".repeat(limits.MAX_MESSAGE_BYTES) };

  expect(await queue(image(limits.MAX_ATTACHMENT_BYTES))).toBeUndefined();
  expect(await queue(image(limits.MAX_ATTACHMENT_BYTES + 1))).toContain("at most 20 MB");
  expect(await queue({ text: `${longest.text}x` })).toContain("at most 5 MB");
  expect(await queue({ _meta: longest })).toContain("at most 5 MB");
  expect(await queue({}, "small")).toBeUndefined();
  for (let count = 0; count < 3; count++) expect(await queue(longest)).toBeUndefined();
  expect(await queue(longest)).toContain("at most 16 MB");
  expect(await queue(longest, "small")).toContain("at most 16 MB");
});

test("a chat queues only so many messages", async () => {
  const queue = await busyChat(await Wire.initialized(host));
  for (let count = 0; count < limits.MAX_QUEUED_MESSAGES; count++) expect(await queue({})).toBeUndefined();
  expect(await queue({})).toContain("1000 messages waiting");
});

test("past the limit on connections, one more is refused until another closes", async () => {
  await expect.poll(() => metric("hostler_connections")).toBe(1);
  const wires: Wire[] = [];
  while (wires.length < limits.MAX_CONNECTIONS - 1) wires.push(await Wire.open(host));
  const another = () => ask(host.url, "/", { ...UPGRADE, ...bearer(host.token) });

  expect(await another()).toMatchObject({ status: 503, body: expect.stringContaining("at most 1000 connections") });
  wires[0]!.socket.close();
  await expect.poll(async () => (await another()).status).toBe(101);
});

test("a handshake with too many subscriptions is refused, and may be tried again", async () => {
  await expect.poll(() => metric("hostler_connections")).toBe(1);
  const wire = await Wire.open(host);
  const hello = { protocolVersions: ["1.0.0"], clientId: wire.clientId };
  const many = times(limits.MAX_SUBSCRIPTIONS + 1, (index) => `ahp-chat:/${index}`);

  const refusals = [
    await wire.call("initialize", { ...hello, initialSubscriptions: many }),
    await wire.call("reconnect", { ...hello, lastSeenServerSeq: 0, subscriptions: many }),
  ];

  for (const { error } of refusals) expect(error.message).toContain("at most 10000 subscriptions");
  await wire.result("initialize", hello);
});

test.each([
  ["terminals", limits.MAX_TERMINALS, "createTerminal"],
  ["watches", limits.MAX_WATCHES, "createResourceWatch"],
])("there are only so many %s", async (kind, limit, method) => {
  const wire = await Wire.initialized(host);
  await openChat(wire);
  const uri = pathToFileURL(folder).href;
  const terminal = () => ({
    channel: `ahp-terminal:/${randomUUID()}`,
    claim: { kind: "client", clientId: wire.clientId },
  });
  const create = () => wire.call(method, kind === "terminals" ? terminal() : { uri });

  for (let count = 0; count < limit; count++) expect((await create()).error).toBeUndefined();

  expect((await create()).error.message).toContain(`${limit} ${kind}`);
});

test("a flood of requests is refused, and one of notifications closes its connection", async () => {
  const flood = async (frame: (index: number) => object, isStopped: (wire: Wire) => boolean) => {
    const wire = await Wire.initialized(host);
    for (let round = 0; round < 100 && !isStopped(wire); round++) {
      for (let index = 0; index < 10_000; index++) wire.send(frame(index));
      await host.client.request("ping");
    }
    return wire;
  };
  const refusalOn = ({ frames }: Wire) => frames.find(({ error }) => error)?.error.message;

  const asker = await flood((id) => ({ id, method: "ping" }), refusalOn);
  expect(refusalOn(asker)).toMatch(/^Too many requests.*50000 at once/);
  asker.socket.terminate();

  await flood(
    () => ({ method: "unknown" }),
    ({ socket }) => socket.readyState !== socket.OPEN,
  );
  expect(logOf(host.sandbox)).toMatch(/Too many requests.*a connection was closed/);
});

test("five clients that ping but never read are dropped, hold no memory, and catch up", async () => {
  const wire = await Wire.initialized(host);
  const chat = await openChat(wire);
  await wire.state(chat);
  const stalled = await Promise.all(times(5, () => Wire.initialized(host, [chat])));
  await expect.poll(() => metric("hostler_connections")).toBe(7);
  for (const { socket } of stalled) socket.pause();

  let lastTurn = "";
  for (let turns = 0; turns < 40 && (await metric("hostler_connections")) > 2; turns++) {
    for (const each of stalled) each.send({ id: turns, method: "ping" });
    const turn = userTurn("x".repeat(4 * MEGABYTE), (lastTurn = randomUUID()));
    await wire.dispatch(chat, turn);
    await wire.action(({ type, turnId }) => type === "chat/responsePart" && turnId === lastTurn);
    await wire.dispatch(chat, { type: "chat/turnCancelled", turnId: lastTurn, duration: 0 });
  }

  expect(await metric("hostler_connections")).toBe(2);
  expect(logOf(host.sandbox).match(/dropped for not reading/g)).toHaveLength(5);
  for (const { clientId } of stalled) {
    const back = await Wire.open(host, clientId);
    const { snapshots } = await back.result("reconnect", { clientId, lastSeenServerSeq: 0, subscriptions: [chat] });
    expect(snapshots[0].state.turns.at(-1).id).toBe(lastTurn);
  }
});

test("1,000 chats stream to 100 clients at once, and meet no limit", { timeout: 300_000 }, async () => {
  const before = await metric("hostler_turns_running");
  const logged = logOf(host.sandbox).length;
  const clients = await Promise.all(times(100, (index) => Wire.initialized(host, index < 5 ? [ROOT] : [])));
  const onEachChat = <T>(step: (wire: Wire, index: number) => Promise<T>) =>
    Promise.all(times(1000, (index) => step(clients[index % clients.length]!, index)));
  for (const { socket } of clients) socket.setMaxListeners(0);
  const chats = await onEachChat(openChat);
  const seen = async (wire: Wire, index: number, type: string) =>
    (await wire.frame(({ params }) => params?.action?.type === type && params.channel === chats[index])).params.action;

  const calls = await onEachChat(async (wire, index) => {
    await wire.state(chats[index]!);
    await wire.dispatch(chats[index]!, userTurn("confirm"));
    return seen(wire, index, "chat/toolCallReady");
  });
  expect(await metric("hostler_turns_running")).toBe(before + 1000);
  await onEachChat(async (wire, index) => {
    const { turnId, toolCallId } = calls[index];
    const approval = { approved: true, confirmed: "user-action", selectedOptionId: Choice.allowOnce };
    await wire.dispatch(chats[index]!, { type: "chat/toolCallConfirmed", turnId, toolCallId, ...approval });
    await seen(wire, index, "chat/turnComplete");
  });

  expect(
    clients.flatMap(({ frames }) => frames.filter(({ error, params }) => error ?? params?.rejectionReason)),
  ).toEqual([]);
  expect(logOf(host.sandbox).slice(logged)).not.toMatch(/"level":"(warn|error)"/);
});
