// What a session shows of its runtime's skills and MCP servers, and the switches for them.
import { describe, expect, test } from "vitest";
import type { ConversationContext, LoadedItem } from "../../src/app/index.ts";
import { reduceSession } from "../../src/protocol/reducers/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import type { Wire } from "../support/host/wire.ts";

const WEATHER = "mcpServer:weather";
const OFF = [{ kind: "session", enabled: false }];
const start = { type: "session/mcpServerStartRequested", id: WEATHER };
const stop = { type: "session/mcpServerStopRequested", id: WEATHER };
const toggle = (id: string, enablement: object[]) => ({ type: "session/customizationToggled", id, enablement });

const PROMPTS: LoadedItem[] = [
  { kind: "skill", name: "count", description: "Counts.", path: "/skills/count me/SKILL.md" },
  { kind: "command", name: "compact" },
  { kind: "instructions", name: "AGENTS.md", path: "/AGENTS.md" },
];

/** A session after one turn, on a runtime that has the server `weather` only in a trusted folder. */
async function loadedSession({ switchesInPlace = false } = {}) {
  const opened: ConversationContext[] = [];
  const runtime = { failure: "", switches: [] as boolean[] };
  const rig = await puppetHost(undefined, {
    conversation(context) {
      opened.push(context);
      let running = context.trusted && !context.switchedOff?.mcpServers.includes("weather");
      const state = () => (runtime.failure ? "error" : "ready");
      const server = (): LoadedItem => ({ kind: "mcpServer", name: "weather", state: state(), error: runtime.failure });
      const setMcpServer = async (_name: string, wanted: boolean) => {
        if (runtime.failure) throw new Error(runtime.failure);
        runtime.switches.push((running = wanted));
      };
      return {
        listLoaded: async () => [
          ...PROMPTS.filter(({ name }) => !context.switchedOff?.skills.includes(name)),
          ...(running ? [server()] : []),
        ],
        setMcpServer: switchesInPlace ? setMcpServer : undefined,
      };
    },
  });
  const wire = await rig.connect();
  const { session, chat } = await rig.open(wire);
  const [folder] = (await wire.state(session)).workingDirectories;
  const trust = (trusted: boolean) => wire.result("x-hostler/trust", { folder, trusted });
  await trust(true);
  await rig.exchange(wire, chat);
  await serverState(wire, session).toEqual({ kind: "ready" });
  return { rig, wire, session, chat, opened, runtime, trust };
}

function serverState(wire: Wire, session: string) {
  return expect.poll(async () => (await wire.state(session)).customizations?.find(({ id }) => id === WEATHER)?.state);
}

describe("customizations", () => {
  test("show what the runtime reports, and stay when its process is gone", async () => {
    const { rig, session } = await loadedSession();

    await rig.restart();

    const { customizations } = await (await rig.connect()).state(session);
    expect(customizations).toMatchObject([
      {
        type: "directory",
        contents: "skill",
        children: [{ type: "skill", name: "count", description: "Counts.", uri: "file:///skills/count%20me/SKILL.md" }],
      },
      { type: "directory", contents: "prompt", children: [{ type: "prompt", name: "compact" }] },
      { type: "directory", contents: "rule", children: [{ type: "rule", uri: "file:///AGENTS.md" }] },
      { type: "mcpServer", name: "weather", state: { kind: "stopped" } },
    ]);
  });

  test("follow a server that fails during a turn", async () => {
    const { rig, wire, session, chat, runtime } = await loadedSession();
    const turn = await rig.begin(wire, chat);
    turn.say("Working.");

    runtime.failure = "It crashed.";
    turn.emit({ type: "loadedChanged" });

    await serverState(wire, session).toMatchObject({ kind: "error", error: { message: "It crashed." } });
  });

  test("stop and start a server in place, where the runtime can", async () => {
    const { wire, session, opened, runtime } = await loadedSession({ switchesInPlace: true });

    await wire.dispatch(session, stop);
    await wire.dispatch(session, start);

    await serverState(wire, session).toEqual({ kind: "ready" });
    expect(runtime.switches).toEqual([false, true]);
    expect(opened).toHaveLength(1);
  });

  test("say why the runtime could not switch a server", async () => {
    const { wire, session, runtime } = await loadedSession({ switchesInPlace: true });
    await wire.dispatch(session, stop);
    await expect.poll(() => runtime.switches).toEqual([false]);

    runtime.failure = "No such program.";
    await wire.dispatch(session, start);

    await serverState(wire, session).toMatchObject({ kind: "error", error: { message: "No such program." } });
  });

  test("otherwise reopen the conversation, but not under a running turn", async () => {
    const { rig, wire, session, chat, opened } = await loadedSession();
    const turn = await rig.begin(wire, chat);
    turn.say("Working.");

    await wire.dispatch(session, stop);
    await serverState(wire, session).toEqual({ kind: "ready" });
    expect(opened).toHaveLength(1);
    turn.end();

    await expect.poll(() => opened[1]?.switchedOff).toEqual({ skills: [], mcpServers: ["weather"] });
    await serverState(wire, session).toEqual({ kind: "stopped" });
  });

  test("keep their switches over a restart, and start a server without a turn", async () => {
    const { rig, wire, session, chat } = await loadedSession();
    await wire.dispatch(session, toggle("skill:count", OFF));
    await wire.dispatch(session, toggle(WEATHER, OFF));

    await rig.restart();
    const later = await rig.connect([chat]);
    await rig.exchange(later, chat);
    expect(rig.turns.at(-1)!.switchedOff).toEqual({ skills: ["count"], mcpServers: ["weather"] });
    expect((await later.dispatch(session, start)).rejectionReason).toContain("Switch it on first");

    await rig.restart();
    const last = await rig.connect();
    await last.dispatch(session, toggle(WEATHER, []));
    await serverState(last, session).toEqual({ kind: "ready" });
    expect((await last.state(session)).customizations[0].children).toMatchObject([{ name: "count", enabled: false }]);
  });

  test("start no server of a folder that has lost its trust", async () => {
    const { rig, wire, session, chat, opened, runtime, trust } = await loadedSession({ switchesInPlace: true });
    await wire.dispatch(session, stop);
    await trust(false);

    expect((await wire.dispatch(session, start)).rejectionReason).toContain("not trusted");

    await rig.exchange(wire, chat);
    await expect.poll(async () => (await wire.dispatch(session, start)).rejectionReason).toBeUndefined();
    await serverState(wire, session).toBeUndefined();
    expect(runtime.switches).toEqual([false]);
    expect(opened.slice(1).map(({ trusted }) => trusted)).toEqual([false, false]);
  });

  test("refuse what cannot be switched, and do not list a client's plugins", async () => {
    const { wire, session } = await loadedSession();
    const plugin = { type: "plugin", id: "theirs", uri: "file:///theirs", name: "Theirs" };
    const activeClient = { clientId: wire.clientId, tools: [], customizations: [plugin] };
    await wire.dispatch(session, { type: "session/activeClientSet", activeClient });
    const reasonFor = async (action: object) => (await wire.dispatch(session, action)).rejectionReason;

    expect(await reasonFor(toggle("theirs", OFF))).toContain("plugins are not loaded");
    expect(await reasonFor(toggle("command:compact", OFF))).toContain("always loads compact");
    expect(await reasonFor(toggle(WEATHER, [{ kind: "global", enabled: false }]))).toContain("one session only");
    expect(await reasonFor({ ...stop, id: "skill:count" })).toContain("not an MCP server");
    expect(await reasonFor({ ...stop, type: "session/mcpServerBackgroundRequested" })).toContain("background");
    expect(JSON.stringify((await wire.state(session)).customizations)).not.toContain("Theirs");
  });

  test("leave a client that only follows the actions with the host's state", async () => {
    const { rig, wire, session } = await loadedSession();
    const follower = await rig.connect();
    const first = await follower.state(session);

    for (const action of [start, toggle("skill:count", OFF), stop, toggle(WEATHER, OFF), toggle(WEATHER, [])]) {
      expect((await wire.dispatch(session, action)).rejectionReason).toBeUndefined();
    }
    await serverState(wire, session).toEqual({ kind: "ready" });

    await follower.settled();
    const followed = follower.actionsOn(session).reduce(reduceSession, first);
    expect(followed.customizations).toEqual((await wire.state(session)).customizations);
  });
});
