// When a conversation is opened ahead of its turn, and when an idle one is closed.
import { expect, test, vi } from "vitest";
import type { ConversationContext } from "../../src/app/index.ts";
import { IdlePool } from "../../src/host/runtime/idle-pool.ts";
import { FakeClock } from "../simulation/clock.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { userTurn } from "../support/host/wire.ts";

const models = [
  { id: "usual", name: "Usual", isDefault: true },
  { id: "other", name: "Other" },
  { id: "far", name: "Far", transport: "elsewhere" },
];

async function warmingHost({ warmUp = true, onOpen = () => {}, listed = Promise.resolve() } = {}) {
  const opened: ConversationContext[] = [];
  const rig = await puppetHost(undefined, {
    agent: { capabilities: { warmUp }, probe: () => listed.then(() => ({ models })) },
    conversation: (context) => (opened.push(context), onOpen(), {}),
  });
  const wire = await rig.connect();
  return {
    rig,
    wire,
    opened,
    async openListed() {
      await wire.result("x-hostler/resolveModel", { model: "usual", provider: "puppet" });
      return (await rig.open(wire)).chat;
    },
    type: (chat: string, text: string, id?: string) =>
      wire.dispatch(chat, {
        type: "chat/draftChanged",
        draft: { text, origin: { kind: "user" }, model: id && { id } },
      }),
    async send(chat: string, id: string) {
      const action = userTurn("Hello");
      await wire.dispatch(chat, { ...action, message: { ...action.message, model: { id } } });
      return rig.nextTurn();
    },
  };
}

test.each([
  ["the draft's model", "other", "other", ["other"]],
  ["the default model", undefined, "usual", [undefined]],
  ["another model, on a new conversation", undefined, "other", [undefined, "other"]],
])("a draft opens the conversation, and the turn runs with %s", async (_, drafted, sent, openedWith) => {
  const { opened, openListed, type, send } = await warmingHost();
  const chat = await openListed();
  expect(opened).toEqual([]);

  for (const text of ["H", "He"]) await type(chat, text, drafted);
  await vi.waitUntil(() => opened.length > 0);

  expect((await send(chat, sent)).settings.model?.id).toBe(sent);
  expect(opened.map(({ settings }) => settings.model?.id)).toEqual(openedWith);
});

test("a session whose config names its folder is opened there, and again if another is chosen", async () => {
  const { rig, wire, opened, openListed, type, send } = await warmingHost();
  await openListed();
  const [first, second] = [rig.sandbox.folder("first"), rig.sandbox.folder("second")];
  const { session, chat } = await rig.open(wire, { workingDirectories: undefined, config: { folder: first } });
  await type(chat, "H");
  await vi.waitUntil(() => opened.length > 0);

  await wire.dispatch(session, { type: "session/configChanged", config: { folder: second } });
  await type(chat, "He");
  await vi.waitUntil(() => opened.length > 1);

  await send(chat, "usual");
  expect(opened.map(({ cwd }) => cwd)).toEqual([first, second]);
});

test("a draft for another endpoint leaves a conversation that is in use open", async () => {
  const { rig, wire, opened, openListed, type } = await warmingHost();
  const chat = await openListed();
  await rig.exchange(wire, chat);

  await type(chat, "H", "@provider=elsewhere:far");
  await rig.exchange(wire, chat);

  expect(opened).toHaveLength(1);
});

test("a first session's conversation opens while its agent's models are being listed", async () => {
  const { rig, wire, opened } = await warmingHost({ listed: new Promise(() => {}) });

  await rig.open(wire);

  await expect.poll(() => opened).toHaveLength(1);
});

test("an agent that does not ask for it is opened only for a turn", async () => {
  const { opened, openListed, type, send } = await warmingHost({ warmUp: false });
  const chat = await openListed();

  await type(chat, "H");
  await send(chat, "other");

  expect(opened.map(({ settings }) => settings.model?.id)).toEqual(["other"]);
});

test("a runtime that fails to open is not tried again for each key, and the turn tries afresh", async () => {
  const onOpen = vi.fn().mockImplementationOnce(() => {
    throw new Error("Not now.");
  });
  const { opened, openListed, type, send } = await warmingHost({ onOpen });
  const chat = await openListed();

  for (const text of ["H", "He", "Hel"]) await type(chat, text);
  expect(opened).toHaveLength(1);

  await send(chat, "usual");
  expect(opened).toHaveLength(2);
});

test.each([
  [false, { earlier: 60, typedIn: 60, unused: 60, latest: 300, ofAnother: 300 }],
  [true, { earlier: 2, typedIn: 30, unused: 30, latest: 30, ofAnother: 30 }],
])("the conversation that each agent used last stays open longest (disposable: %s)", (isDisposable, seconds) => {
  const clock = new FakeClock(0);
  const pool = new IdlePool(clock, () => 300_000);
  const closedAt: Record<string, number> = {};
  const rest = (name: string, agent: string, { isUsed = true, isAwaited = false } = {}) => {
    const close = () => (remove(), (closedAt[name] = clock.now() / 1000));
    const remove = pool.add({ agent, isUsed, isAwaited, isDisposable: () => isDisposable, close });
  };

  rest("earlier", "alpha");
  rest("latest", "alpha");
  rest("unused", "alpha", { isUsed: false, isAwaited: true });
  rest("typedIn", "beta", { isAwaited: true });
  rest("ofAnother", "beta");
  while (clock.tick(600_000));

  expect(closedAt).toEqual(seconds);
});

const skill = { kind: "skill", name: "count" };

test.each([
  ["has an MCP server", { kind: "mcpServer", name: "browser", state: "ready" }, { kind: "other" }],
  ["has run a command", skill, { kind: "command", command: "nohup serve &" }],
])("a spare conversation is closed early, unless it %s", async (_, item, effect) => {
  const closed: string[] = [];
  const items = [item];
  const rig = await puppetHost(undefined, {
    agent: { capabilities: { resume: true, warmUp: true } },
    conversation: ({ cwd }) => {
      const loaded = [items.shift() ?? skill];
      return { listLoaded: async () => loaded, close: async () => void closed.push(cwd) };
    },
  });
  const wire = await rig.connect();

  for (const isKept of [true, false, false]) {
    const { session, chat } = await rig.open(wire, { config: { permissionLevel: "full" } });
    const turn = await rig.begin(wire, chat);
    if (isKept) await turn.requestPermission({ id: "1", name: "run", title: "Run", input: {}, effect });
    turn.end();
    await expect.poll(async () => (await wire.state(session)).customizations).toHaveLength(1);
  }

  await expect.poll(() => closed).toContain(rig.turns[1].cwd);
  expect(closed).not.toContain(rig.turns[0].cwd);
});
