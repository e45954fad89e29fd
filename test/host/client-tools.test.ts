// Tools that a client contributes.
import { describe, expect, test, vi } from "vitest";
import { fakeHostTimers } from "../support/host/fake-timers.ts";
import { puppetHost } from "../support/host/puppet.ts";
import type { Wire } from "../support/host/wire.ts";
import { jsonIn } from "../support/rig.ts";

const RESULT_LIMIT_BYTES = 10_000;
const TOOLS = [
  {
    name: "runTask",
    title: "Run a task",
    description: "Runs a task.",
    inputSchema: { type: "object", required: ["id"] },
  },
  { name: "usages", annotations: { readOnlyHint: true } },
];
const said = (text: string) => ({ success: true, pastTenseMessage: "Ran it", content: [{ type: "text", text }] });

async function openTurn(permissionLevel = "full") {
  const rig = await puppetHost();
  const [person, owner] = [await rig.connect(), await rig.connect()];
  const { session, chat } = await rig.open(person, { config: { permissionLevel } });
  const offer = (tools: object[], wire: Wire = owner) =>
    wire.dispatch(session, { type: "session/activeClientSet", activeClient: { clientId: wire.clientId, tools } });
  await owner.state(session);
  await offer(TOOLS);
  const turn = await rig.begin(person, chat);

  async function call(name: string, input: object = {}, id?: string) {
    const result = await turn.callTool({ id, name, input });
    expect(Buffer.byteLength(result.text)).toBeLessThan(RESULT_LIMIT_BYTES);
    return { ...result, json: jsonIn(result.text) };
  }
  const needs = async () => (await person.state(session)).inputNeeded;
  const cards = async () => (await person.state(chat)).activeTurn.responseParts.map(({ toolCall }: any) => toolCall);

  /** Has the agent call a client's tool, and returns once the session shows what the call waits for. */
  async function start(name = "runTask", toolCallId = "c1") {
    const result = call("call_client_tool", { name, input: { id: "build" } }, toolCallId);
    const { request: need } = await person.action(({ request }) => request?.toolCall?.toolCallId === toolCallId);
    const send = (type: string, fields: object, wire: Wire = owner) =>
      wire.dispatch(chat, { type: `chat/toolCall${type}`, turnId: turn.turnId, toolCallId, ...fields });
    return { result, need, send };
  }
  return { rig, person, owner, session, chat, turn, offer, call, needs, cards, start };
}

test("the agent lists what clients offer now, briefly or in full", async () => {
  const { call, offer } = await openTurn();

  expect((await call("list_client_tools")).json.tools).toEqual([
    { name: "runTask", description: "Runs a task." },
    { name: "usages", description: "" },
  ]);
  expect((await call("list_client_tools", { name: "runTask" })).json.inputSchema).toEqual(TOOLS[0]!.inputSchema);

  await offer([]);
  expect((await call("list_client_tools")).json).toEqual({ tools: [] });
  expect(await call("call_client_tool", { name: "runTask" })).toMatchObject({
    ok: false,
    text: expect.stringContaining("No client offers"),
  });
});

test("many or wordy tools are listed in under 10 KB", async () => {
  const { call, offer } = await openTurn();
  const description = "é".repeat(20_000);
  const tools = Array.from({ length: 40 }, (_, index) => ({
    name: `t${index}`,
    description,
    inputSchema: { title: "S" },
  }));
  await offer([...tools, { name: "huge", inputSchema: { description } }]);

  const first = (await call("list_client_tools")).json;
  const second = (await call("list_client_tools", { offset: first.nextOffset })).json;

  expect([...first.tools, ...second.tools]).toHaveLength(41);
  expect((await call("list_client_tools", { name: "t0" })).json.inputSchema).toEqual({ title: "S" });
  expect((await call("list_client_tools", { name: "huge" })).json.inputSchema).toMatch(/…$/);
});

test("a call shows as the client's own tool, and only that client can report on it", async () => {
  const { person, owner, chat, start, needs, cards } = await openTurn();
  const contributor = { kind: "client", clientId: owner.clientId };
  const progress = { content: [{ type: "text", text: "Half way" }] };

  const { result, need, send } = await start();

  expect(await person.action(({ type }) => type === "chat/toolCallStart")).toMatchObject({
    toolName: "runTask",
    contributor,
  });
  expect(need).toMatchObject({
    kind: "toolClientExecution",
    chat,
    clientId: owner.clientId,
    toolCall: { status: "running", toolInput: '{"id":"build"}' },
  });
  expect((await person.result("listSessions")).items[0].status & 31).toBe(8);
  expect((await send("ContentChanged", progress, person)).rejectionReason).toMatch(/does not belong/);
  expect((await send("Complete", { result: said("Forged") }, person)).rejectionReason).toMatch(/does not belong/);

  await send("ContentChanged", progress);
  expect(await cards()).toMatchObject([progress]);
  await send("Complete", { result: said("Built") });

  expect(await result).toMatchObject({ ok: true, json: { result: "Built" } });
  expect((await send("Complete", { result: said("Again") })).rejectionReason).toMatch(/already ended/);
  expect((await send("ContentChanged", progress)).rejectionReason).toMatch(/not running/);
  expect(await cards()).toMatchObject([{ status: "completed", contributor, ...said("Built") }]);
  expect(await needs()).toBeUndefined();
});

test("of two clients with one tool, the later runs it", async () => {
  const { person, offer, start } = await openTurn();
  await offer(TOOLS, person);

  expect((await start()).need.clientId).toBe(person.clientId);
});

test("the agent reads failures, structured results and embedded content as text", async () => {
  const { start } = await openTurn();
  const embedded = (contentType: string) => ({ type: "embeddedResource", contentType, data: btoa("plain") });
  const cases: [object, object][] = [
    [
      { success: false, error: { message: "No such task" } },
      { ok: false, text: "No such task" },
    ],
    [{ structuredContent: { count: 2 } }, { json: { result: '{"count":2}' } }],
    [
      { content: [embedded("text/csv"), embedded("image/png")] },
      { json: { result: "plain\n[image/png, shown only to the user]" } },
    ],
    [{}, { ok: true, json: { result: "" } }],
  ];

  for (const [index, [fields, expected]] of cases.entries()) {
    const { result, send } = await start("runTask", `c${index}`);
    await send("Complete", { result: { success: true, pastTenseMessage: "Ran it", ...fields } });
    expect(await result).toMatchObject(expected);
  }
});

test("a large result travels by reference, and the agent reads it in pages", async () => {
  const { person, call, start, cards } = await openTurn();
  const text = '😀 "line"\n'.repeat(10_000);
  const { result, send } = await start();

  const echo = await send("Complete", { result: said(text) });

  expect(JSON.stringify(echo).length).toBeLessThan(RESULT_LIMIT_BYTES);
  const [{ uri }] = (await cards())[0].content;
  expect((await person.result("resourceRead", { uri })).data).toBe(text);
  const pages = [(await result).json];
  while (pages.at(-1).nextOffset) {
    const { resultId, nextOffset: offset } = pages.at(-1);
    pages.push((await call("read_client_result", { resultId, offset })).json);
  }
  expect(pages.map((page) => page.result).join("")).toBe(text);
  expect(pages.every((page) => page.result.isWellFormed())).toBe(true);
  expect((await call("read_client_result", { resultId: "other" })).ok).toBe(false);
});

test.for([true, false])("a result that needs confirming reaches the agent only if approved: %s", async (approved) => {
  const { person, start, needs } = await openTurn();
  const { result, send } = await start();
  expect((await send("ResultConfirmed", { approved }, person)).rejectionReason).toMatch(/does not await/);

  await send("Complete", { result: said("Private"), requiresResultConfirmation: true });
  expect(await needs()).toMatchObject([{ kind: "toolConfirmation" }]);
  await send("ResultConfirmed", { approved }, person);

  const { ok, text } = await result;
  expect([ok, text.includes("Private")]).toEqual([approved, approved]);
  expect(await needs()).toBeUndefined();
});

describe("permission levels", () => {
  test.for(["ask", "edits"])(
    "at %s, a call waits for a person, who can allow that tool for the session",
    async (level) => {
      const { person, start, needs } = await openTurn(level);
      const { result, need, send } = await start();
      expect(need.kind).toBe("toolConfirmation");

      await send("Confirmed", { approved: true, confirmed: "user-action", selectedOptionId: "allow-session" }, person);
      expect(await needs()).toMatchObject([{ kind: "toolClientExecution" }]);
      await send("Complete", { result: said("Built") });

      expect((await result).json.result).toBe("Built");
      expect((await start("runTask", "c2")).need.kind).toBe("toolClientExecution");
    },
  );

  test("a denied call never reaches the client", async () => {
    const { person, owner, start } = await openTurn("ask");
    const { result, send } = await start();

    await send("Confirmed", { approved: false, reason: "denied" }, person);

    expect(await result).toMatchObject({ ok: false, text: expect.stringContaining("denied") });
    await owner.settled();
    expect(JSON.stringify(owner.frames)).not.toContain("toolClientExecution");
  });

  test("a read-only session runs only the tools that say they are read-only", async () => {
    const { owner, call, start } = await openTurn("read-only");

    const refused = await call("call_client_tool", { name: "runTask" });

    expect(refused).toMatchObject({ ok: false, text: expect.stringContaining("read-only") });
    await owner.settled();
    expect(JSON.stringify(owner.frames)).not.toContain("toolClientExecution");
    expect((await start("usages")).need.kind).toBe("toolClientExecution");
  });
});

describe.for(["full", "ask"])("no turn hangs, at the level %s", (level) => {
  type Turn = Awaited<ReturnType<typeof openTurn>>;
  const endings: [string, (turn: Turn) => unknown, RegExp][] = [
    ["withdraws the tool", ({ offer }) => offer(TOOLS.slice(1)), /withdrew runTask/],
    [
      "removes itself",
      ({ owner, session }) =>
        owner.dispatch(session, { type: "session/activeClientRemoved", clientId: owner.clientId }),
      /left without finishing/,
    ],
    [
      "unsubscribes",
      ({ owner, session }) => owner.send({ method: "unsubscribe", params: { channel: session } }),
      /left/,
    ],
  ];

  test.for(endings)("when the client %s", async ([, leave, cause]) => {
    const turn = await openTurn(level);
    const { result } = await turn.start();

    await leave(turn);

    expect(await result).toMatchObject({ ok: false, text: expect.stringMatching(cause) });
    expect(await turn.cards()).toMatchObject([{ status: "completed", success: false }]);
    expect(await turn.needs()).toBeUndefined();
  });

  test("when the client offers the tool again and then answers", async () => {
    const { offer, start } = await openTurn(level);
    const { result, send } = await start();

    await offer(TOOLS);
    await send("Complete", { result: said("Built") });

    expect((await result).json.result).toBe("Built");
  });

  test("when the client denies its own call", async () => {
    const { result, send } = await (await openTurn(level)).start();

    await send("Confirmed", { approved: false, reason: "denied" });

    expect((await result).ok).toBe(false);
  });

  test("when the turn is cancelled", async () => {
    const { person, chat, turn, start, needs } = await openTurn(level);
    const { result, send } = await start();

    await person.dispatch(chat, { type: "chat/turnCancelled", turnId: turn.turnId, duration: 1 });

    expect(await result).toMatchObject({ ok: false, text: expect.stringContaining("turn ended") });
    expect((await send("Complete", { result: said("Late") })).rejectionReason).toMatch(/no tool call/);
    expect(await needs()).toBeUndefined();
  });
});

test("a call fails when its client stays away, or stays and never answers", async () => {
  const { person, owner, session, offer, start } = await openTurn();
  await offer([{ name: "silent" }], person);
  fakeHostTimers();
  const [abandoned, ignored] = [await start("runTask", "c1"), await start("silent", "c2")];

  owner.socket.terminate();
  // The wait begins when the host hears of the close, which nothing shows.
  const isPresent = async () => (await person.state(session)).activeClients.length === 2;
  while (await isPresent()) await vi.advanceTimersByTimeAsync(1000);
  expect((await abandoned.result).text).toMatch(/left/);

  await vi.advanceTimersByTimeAsync(30 * 60_000);
  expect((await ignored.result).text).toMatch(/no result within 30 minutes/);
});
