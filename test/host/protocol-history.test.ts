// Paging, large content, and what is there after a restart.
import { expect, onTestFinished, test, vi } from "vitest";
import { reduce } from "../../src/client/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { userTurn } from "../support/host/wire.ts";

const texts = ({ turns }) => turns.map(({ message }) => message.text);
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `Turn ${index}`);

test("sessions are listed newest first, a page at a time, each once", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const sessions: string[] = [];
  onTestFinished(() => void vi.useRealTimers());
  for (const month of [3, 1, 5, 2, 4]) {
    vi.setSystemTime(`2100-0${month}-01T00:00:00Z`);
    const { session, chat } = await rig.open(wire);
    await wire.dispatch(chat, userTurn("Hi"));
    sessions[5 - month] = session;
  }

  const pages = [await wire.result("listSessions", { limit: 2 })];
  while (pages.at(-1).nextCursor) {
    pages.push(await wire.result("listSessions", { limit: 2, cursor: pages.at(-1).nextCursor }));
  }

  expect(pages.map(({ items }) => items.length)).toEqual([2, 2, 1]);
  expect(pages.flatMap(({ items }) => items.map(({ resource }) => resource))).toEqual(sessions);
});

test("a view gets the last turns, and fetchTurns the rest, for the asking client alone", async () => {
  const rig = await puppetHost();
  const [wire, viewer] = [await rig.connect(), await rig.connect()];
  const { chat } = await rig.open(wire);
  for (const text of numbered(60)) await rig.exchange(wire, chat, text);

  let state = await viewer.state(chat, { view: { turns: 3 } });
  expect(texts(state)).toEqual(numbered(60).slice(-3));
  while (state.turnsNextCursor) {
    expect(await viewer.result("fetchTurns", { channel: chat, cursor: state.turnsNextCursor })).toEqual({});
    state = reduce("chat", state, viewer.actionsOn(chat).at(-1));
  }

  expect(state).toEqual(await wire.state(chat));
  expect(texts(state)).toEqual(numbered(60));
  expect(wire.actionsOn(chat).filter(({ type }) => type === "chat/turnsLoaded")).toEqual([]);
});

test("a client that holds only the last turns follows a cut at an older one", async () => {
  const rig = await puppetHost();
  const [wire, viewer] = [await rig.connect(), await rig.connect()];
  const { chat } = await rig.open(wire);
  const turnIds: string[] = [];
  for (const text of numbered(5)) turnIds.push(await rig.exchange(wire, chat, text));
  const tail = await viewer.state(chat, { view: { turns: 1 } });

  await wire.dispatch(chat, { type: "chat/truncated", turnId: turnIds[1] });

  await viewer.settled();
  expect(texts(viewer.actionsOn(chat).reduce((state, action) => reduce("chat", state, action), tail))).toEqual([
    "Turn 1",
  ]);
  const { prompt } = await rig.begin(wire, chat, "Next");
  expect(prompt.text).toMatch(/Turn 0.*Turn 1.*Next/s);
  expect(prompt.text).not.toContain("Turn 2");
});

test("large output and attachments are stored by reference, and stay readable", async () => {
  const rig = await puppetHost();
  let wire = await rig.connect();
  const { chat } = await rig.open(wire);
  const output = "line \0 ü\n".repeat(100_000);
  const image = Buffer.alloc(200_000, 7).toString("base64");
  const start = userTurn("Look");
  const attachments = [{ type: "embeddedResource", label: "shot", contentType: "image/png", data: image }];
  await wire.dispatch(chat, { ...start, message: { ...start.message, attachments } });
  const turn = await rig.nextTurn();
  turn.emit({
    type: "toolStarted",
    use: { id: "1", name: "Read", title: "Read", input: {}, effect: { kind: "read" } },
  });
  turn.emit({ type: "toolEnded", id: "1", ok: true, output });
  await rig.restart();
  wire = await rig.connect();

  const state = await wire.state(chat);

  expect(turn.prompt.images).toEqual([{ mediaType: "image/png", base64: image }]);
  expect(JSON.stringify(state).length).toBeLessThan(10_000);
  const [{ message, responseParts }] = state.turns;
  const read = async ({ uri }) => (await wire.result("resourceRead", { uri })).data;
  expect((await read(responseParts[0].toolCall.content[1])) === output).toBe(true);
  expect((await read(message.attachments[0])) === image).toBe(true);
});

test("a turn that the host did not finish keeps its text, loses its question, and can be resumed", async () => {
  const rig = await puppetHost();
  let wire = await rig.connect();
  const { session, chat } = await rig.open(wire);
  const turn = await rig.begin(wire, chat, "Count");
  for (const text of ["one \0", "\ud83d", "\ude00 two"]) turn.say(text);
  void turn.askPerson([{ id: "q", kind: "text", message: "Go on?" }]);
  await rig.restart();
  wire = await rig.connect();

  const { turns, status } = await wire.state(chat);

  expect(status).toBe(2);
  expect(turns[0].responseParts).toMatchObject([
    { content: "one \0😀 two" },
    { kind: "inputRequest" },
    { kind: "error", resumable: true, error: { errorType: "interrupted" } },
  ]);
  expect((await wire.state(session)).inputNeeded).toBeUndefined();
  expect(rig.turns).toHaveLength(1);

  await wire.dispatch(chat, { type: "chat/turnResume", turnId: turn.turnId });
  const resumed = await rig.nextTurn();
  expect(resumed.prompt.text).toMatch(/Count.*two.*resumed/s);
  resumed.say("three");
  resumed.end();
  await wire.action(({ type }) => type === "chat/turnComplete");
  expect((await wire.state(chat)).turns).toMatchObject([
    { state: "complete", responseParts: { length: 4, 3: { content: "three" } } },
  ]);
});
