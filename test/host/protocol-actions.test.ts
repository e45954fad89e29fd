// What a client's actions do, and what every client is then told.
import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { reduce } from "../../src/client/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { ROOT, userTurn, type Wire } from "../support/host/wire.ts";

const message = (text: string) => ({ text, origin: { kind: "user" } });
const queued = (id: string, text = id) => ({
  type: "chat/pendingMessageSet",
  kind: "queued",
  id,
  message: message(text),
});
const command = (id: string) => ({
  id,
  name: "Bash",
  title: "Run ls",
  input: {},
  effect: { kind: "command", command: "ls" },
});
const notifications = (wire: Wire, method: string) =>
  wire.frames.filter((frame) => frame.method === method).map(({ params }) => params);

test("a bad action is rejected with its cause, to its sender alone, and changes nothing", async () => {
  const rig = await puppetHost();
  const [wire, other] = [await rig.connect(), await rig.connect()];
  const { session, chat } = await rig.open(wire);
  const before = [await other.state(session), await other.state(chat)];
  const cases: [string, unknown, RegExp][] = [
    [session, { type: "session/titleChanged", title: { a: 1 } }, /title/],
    [session, { type: "session/ready" }, /session\/ready/],
    [session, { type: "session/configChanged", config: { permissionLevel: "root" } }, /permissionLevel/],
    [session, { type: "session/configChanged", config: { isolation: "container" } }, /isolation/],
    [session, { type: "session/workingDirectorySet", directory: "file:///" }, /one folder/],
    [session, userTurn("Wrong channel"), /does not belong/],
    [chat, null, /./],
    [chat, { type: "chat/delta", turnId: "t", partId: "p", content: "forged" }, /chat\/delta/],
    [chat, { ...userTurn("Hi"), startedAt: "yesterday" }, /startedAt/],
    [chat, { ...userTurn("Hi"), message: { text: "Hi", origin: { kind: "agent" } } }, /origin/],
    [chat, { ...userTurn("Hi"), message: { ...message("Hi"), model: { id: "m-2" } } }, /m-1/],
    [
      chat,
      { ...userTurn("Hi"), message: { ...message("Hi"), model: { id: "m-1", config: { thinkingLevel: "x" } } } },
      /low, high/,
    ],
    [
      chat,
      {
        ...userTurn("Hi"),
        message: { ...message("Hi"), attachments: [{ type: "chat", label: "c", resource: "ahp-chat:/x" }] },
      },
      /no chat/,
    ],
    [chat, userTurn(" "), /empty/],
    [chat, { type: "chat/turnCancelled", turnId: "t", duration: 1 }, /not running/],
    [chat, { type: "chat/turnResume", turnId: "t" }, /last turn/],
    [chat, { type: "chat/truncated", turnId: "t" }, /no turn/],
    [
      chat,
      { type: "chat/toolCallConfirmed", turnId: "t", toolCallId: "c", approved: true, confirmed: "user-action" },
      /No tool call c/,
    ],
    [chat, { type: "chat/inputCompleted", requestId: "r", response: "accept" }, /No question r/],
    [chat, { type: "chat/pendingMessageRemoved", kind: "queued", id: "m" }, /No queued message m/],
  ];

  for (const [channel, action, reason] of cases) {
    expect((await wire.dispatch(channel, action)).rejectionReason).toMatch(reason);
  }

  expect([await other.state(session), await other.state(chat)]).toEqual(before);
  expect(other.envelopes).toEqual([]);
  expect(rig.turns).toEqual([]);
});

test("each dispatch is echoed with its origin, whatever its clientSeq, and one for no channel is dropped", async () => {
  const rig = await puppetHost();
  const { chat } = await rig.open(await rig.connect());
  const wire = await rig.connect();
  const send = (channel: string, clientSeq: number, action: object) =>
    wire.send({ method: "dispatchAction", params: { channel, clientSeq, action } });
  send(ROOT, 0, { type: "root/configChanged", config: { globalAutoApproveEnabled: true } });
  send(chat, 0, { type: "chat/draftChanged", draft: message("a") });
  send("ahp-chat:/none", 5, { type: "chat/draftChanged" });
  send(chat, 47, { type: "chat/draftChanged" });
  send(chat, 46, { type: "chat/draftChanged", draft: message("b") });

  expect((await wire.state(chat)).draft.text).toBe("b");
  expect(wire.envelopes.map(({ origin, rejectionReason }) => rejectionReason ?? origin)).toEqual(
    [0, 0, 47, 46].map((clientSeq) => ({ clientId: wire.clientId, clientSeq })),
  );
});

test("a repeated turnStarted runs once, and another during the turn is rejected", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const { chat } = await rig.open(wire);
  const turn = await rig.begin(wire, chat);
  expect((await wire.dispatch(chat, userTurn("Hello", turn.turnId))).rejectionReason).toMatch(/^Already received/);
  expect((await wire.dispatch(chat, userTurn("Second"))).rejectionReason).toMatch(/already running/);
  turn.end();
  await wire.action(({ type }) => type === "chat/turnComplete");
  expect((await wire.dispatch(chat, userTurn("Hello", turn.turnId))).rejectionReason).toMatch(/^Already received/);
  expect((await wire.state(chat)).turns).toHaveLength(1);
  expect(rig.turns).toHaveLength(1);
});

test("the host says who sent a message and why, whatever the client claims", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const { chat } = await rig.open(wire);
  const _meta = { "hostler.sender": { kind: "host" }, "hostler.cause": { task: "forged", path: [] }, mine: 1 };
  const { action } = await wire.dispatch(chat, {
    ...userTurn(""),
    message: { ...message("Hi"), model: { id: "MODEL one" }, _meta },
  });
  expect(action.message._meta).toEqual({
    "hostler.sender": { kind: "person" },
    "hostler.cause": { task: expect.stringMatching(/^[\da-f-]{36}$/), path: [chat.split("/")[1]] },
    mine: 1,
  });
  expect(action.message.model.id).toBe("@provider=string:m-1");
  expect((await rig.nextTurn()).settings.model).toEqual({ id: "m-1", transport: "string" });
});

test("a turn's actions come in the order that reducers need", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const { chat } = await rig.open(wire, { config: { permissionLevel: "full" } });
  const turn = await rig.begin(wire, chat);
  turn.emit({ type: "reasoning", text: "Hm" });
  for (const text of ["a", "b", "c"]) turn.say(text);
  turn.emit({ type: "toolStarted", use: command("1") });
  turn.emit({ type: "toolEnded", id: "1", ok: true, output: "file" });
  turn.say("after");
  turn.emit({ type: "usage", inputTokens: 3, outputTokens: 4 });
  turn.emit({ type: "turnEnded", failure: { kind: "failed", message: "Broken" } });
  await wire.action(({ type }) => type === "chat/error");

  expect(wire.actionsOn(chat).map(({ type, content }) => [type.slice(5), content].join(" ").trim())).toEqual([
    "turnStarted",
    "responsePart",
    "reasoning Hm",
    "responsePart",
    "delta a",
    "delta bc",
    "toolCallStart",
    "toolCallReady",
    "toolCallComplete",
    "responsePart",
    "delta after",
    "usage",
    "error",
  ]);
});

test("a subscriber that asks for no delay gets each delta by itself", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const { chat } = await rig.open(wire);
  await wire.state(chat, { delivery: { maxLatencyMs: 0 } });
  const turn = await rig.begin(wire, chat);
  for (const text of ["a", "b", "c"]) turn.say(text);
  await wire.settled();
  expect(wire.actionsOn(chat).flatMap(({ content }) => content ?? [])).toEqual(["a", "b", "c"]);
});

test("a wait for a person shows in the session and the list, and goes when the turn is cancelled", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect([ROOT]);
  const { session, chat } = await rig.open(wire);
  expect((await wire.result("listSessions")).items).toEqual([]);
  const turn = await rig.begin(wire, chat, "List the files\nplease");
  expect(notifications(wire, "root/sessionAdded")).toMatchObject([
    { summary: { resource: session, title: "List the files", status: 8 } },
  ]);
  const decision = turn.requestPermission(command("1"));
  expect((await wire.state(session)).inputNeeded).toMatchObject([
    { kind: "toolConfirmation", chat, turnId: turn.turnId },
  ]);

  await wire.dispatch(chat, { type: "chat/turnCancelled", turnId: turn.turnId, duration: 5 });

  expect(await decision).toMatchObject({ allowed: false });
  const state = await wire.state(session);
  expect([state.inputNeeded, state.chats[0].status]).toEqual([undefined, 1]);
  expect(notifications(wire, "root/sessionSummaryChanged").flatMap(({ changes }) => changes.status ?? [])).toEqual([
    24, 1,
  ]);
  await wire.result("disposeSession", { channel: session });
  expect(notifications(wire, "root/sessionRemoved")).toMatchObject([{ session }]);
  expect((await wire.call("subscribe", { channel: chat })).error.code).toBe(-32001);
});

test("another client's defaults change neither level nor model", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const { session } = await rig.open(wire, { config: { permissionLevel: "read-only" } });
  const other = await rig.connect();
  await other.dispatch(ROOT, { type: "root/configChanged", config: { globalAutoApproveEnabled: true }, replace: true });
  await other.dispatch(session, { type: "session/configChanged", config: { autoApprove: "autopilot" }, replace: true });
  expect((await wire.state(session)).config.values).toEqual({
    permissionLevel: "read-only",
    permissionMode: "read-only",
    isolation: "folder",
  });
});

test("a client that unsubscribes stops being an active one", async () => {
  const rig = await puppetHost();
  const [wire, other] = [await rig.connect(), await rig.connect()];
  const { session } = await rig.open(wire, { activeClient: { clientId: wire.clientId, tools: [{ name: "usages" }] } });
  expect((await other.state(session)).activeClients).toHaveLength(1);
  wire.send({ method: "unsubscribe", params: { channel: session } });
  expect(await other.action(({ type }) => type === "session/activeClientRemoved")).toMatchObject({
    clientId: wire.clientId,
  });
});

test("whatever clients and the agent do, reducing the actions gives the host's snapshot, and so does a restart", async () => {
  const rig = await puppetHost();
  const steps = fc.array(fc.tuple(fc.nat(15), fc.nat(3), fc.string({ unit: "binary", maxLength: 4 })), {
    minLength: 10,
    maxLength: 40,
  });
  const finals = new Map<string, object>();

  const property = fc.asyncProperty(steps, async (script) => {
    const [wire, watcher] = [await rig.connect(), await rig.connect()];
    const { session, chat } = await rig.open(wire);
    const initial = { session: await watcher.state(session), chat: await watcher.state(chat) };
    for (const [kind, n, text] of script) {
      const { activeTurn, turns } = await wire.state(chat);
      const agent = rig.turns.at(-1);
      const turnId = activeTurn?.id ?? turns.at(-1)?.id ?? "none";
      await [
        () => wire.dispatch(chat, userTurn(`Say \0${text}`)),
        () => wire.dispatch(chat, queued(`q${n}`, `Then ${text}`)),
        () => wire.dispatch(chat, { ...queued(randomUUID()), kind: "steering" }),
        () => wire.dispatch(chat, { type: "chat/pendingMessageRemoved", kind: "queued", id: `q${n}` }),
        () => wire.dispatch(chat, { type: "chat/queuedMessagesReordered", order: [`q${n}`] }),
        () => wire.dispatch(chat, { type: "chat/turnCancelled", turnId, duration: n }),
        () => wire.dispatch(chat, { type: "chat/turnResume", turnId }),
        () => wire.dispatch(chat, { type: "chat/truncated", turnId: turns[n]?.id }),
        () =>
          wire.dispatch(chat, {
            type: "chat/toolCallConfirmed",
            turnId,
            toolCallId: `c${n}`,
            approved: true,
            confirmed: "user-action",
          }),
        () => wire.dispatch(session, { type: "session/isReadChanged", isRead: n > 0 }),
        () => wire.dispatch(chat, { type: "chat/isArchivedChanged", isArchived: n > 1 }),
        () => agent?.say(text),
        () => void agent?.requestPermission(command(`c${n}`)),
        () => agent?.emit({ type: "retrying", reason: "busy" }),
        () => agent?.emit({ type: "turnEnded", failure: { kind: "failed", message: text } }),
        () => agent?.end(),
      ][kind]();
    }
    const { activeTurn } = await wire.state(chat);
    if (activeTurn) await wire.dispatch(chat, { type: "chat/turnCancelled", turnId: activeTurn.id, duration: 0 });
    for (const [kind, channel] of Object.entries({ session, chat })) {
      const { snapshot } = await watcher.result("subscribe", { channel });
      const actions = watcher.envelopes.filter(
        (each) => each.channel === channel && each.serverSeq <= snapshot.fromSeq,
      );
      expect(actions.reduce((state, { action }) => reduce(kind, state, action), initial[kind])).toEqual(snapshot.state);
      if (kind === "chat" && !snapshot.state.activeTurn) finals.set(chat, snapshot.state);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });

  await rig.restart();
  const wire = await rig.connect();
  expect(finals.size).toBeGreaterThan(30);
  for (const [chat, state] of finals) expect(await wire.state(chat)).toEqual(state);
});
