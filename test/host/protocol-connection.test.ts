// The handshake, requests that go wrong, and coming back after a lost connection.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { puppetHost } from "../support/host/puppet.ts";
import { ROOT, userTurn, Wire } from "../support/host/wire.ts";

describe("the handshake", () => {
  test.each(["1.0.0", "0.10.0", "0.9.0"])("agrees on %s", async (version) => {
    const wire = await Wire.open((await puppetHost()).host);
    const hello = {
      protocolVersions: ["0.8.0", version],
      clientId: "c",
      initialSubscriptions: [ROOT, "ahp-session:/none"],
    };
    const result = await wire.result("initialize", hello);
    expect(result.protocolVersion).toBe(version);
    expect(result.snapshots.map(({ resource }) => resource)).toEqual([ROOT]);
    expect(JSON.stringify(result)).not.toMatch(/vscode\.agentHost|hostBuild/);
  });

  test("refuses versions that it does not speak, and closes", async () => {
    const wire = await Wire.open((await puppetHost()).host);
    const closed = once(wire.socket, "close");
    const { error } = await wire.call("initialize", { protocolVersions: ["0.8.0", "2.0.0"], clientId: "c" });
    expect(error).toMatchObject({ code: -32005, data: { supportedVersions: ["1.0.0", "0.10.0", "0.9.0"] } });
    await closed;
  });

  test("only a ping is answered before it", async () => {
    const wire = await Wire.open((await puppetHost()).host);
    expect(await wire.call("ping")).toMatchObject({ result: null });
    expect((await wire.call("listSessions")).error.code).toBe(-32600);
  });
});

test("bad requests get their cause, with no stack or install path, and the connection lives", async () => {
  const rig = await puppetHost();
  const [wire, bystander] = [await rig.connect(), await rig.connect([ROOT])];
  const { session, chat } = await rig.open(wire);
  const create = (params: object) =>
    wire.call("createSession", { channel: `ahp-session:/${randomUUID()}`, provider: "puppet", ...params });
  wire.socket.send("{not json");
  wire.socket.send("[]");
  wire.send({ method: "setClientManagedSettingsPermissions", params: {} });
  wire.send({ id: "bare", method: "subscribe" });

  const errors = [
    await wire.frame(({ id }) => id === "bare"),
    await wire.call("vscode/listPlugins"),
    await wire.call("toString"),
    await create({ provider: "nobody" }),
    await create({ channel: session }),
    await create({ workingDirectories: ["file:///no/such/folder"] }),
    await create({ config: { permissionLevel: "root" } }),
    await create({ activeClient: { clientId: "another", tools: [] } }),
    await wire.call("subscribe", { channel: session.replace("ahp-session", "puppet") }),
    await wire.call("listSessions", { cursor: "nonsense" }),
    await wire.call("fetchTurns", { channel: chat, cursor: "nonsense" }),
    await wire.call("disposeChat", { channel: chat }),
    await wire.call("resourceRead", { uri: `file://${rig.host.dataFolder}/token` }),
  ].map(({ error }) => error);

  expect(errors.map(({ code }) => code)).toEqual([
    -32602, -32601, -32601, -32002, -32003, -32602, -32602, -32602, -32001, -32602, -32602, -32602, -32009,
  ]);
  expect(errors[5].message).toBe("The folder /no/such/folder does not exist.");
  expect(JSON.stringify(errors)).not.toMatch(/\.ts:|node_modules|\bat .*:\d+/);
  expect(wire.frames.filter(({ id }) => id === null).map(({ error }) => error.code)).toEqual([-32700, -32600]);
  await bystander.settled();
  expect(bystander.frames.filter(({ method }) => method?.startsWith("root/"))).toEqual([]);
});

test("a subscribe sent straight after createSession finds the session, under the URI as it was spelled", async () => {
  const wire = await (await puppetHost()).connect();
  const channel = `puppet:/${randomUUID().toUpperCase()}`;
  const [, { snapshot }] = await Promise.all([
    wire.result("createSession", { channel, provider: "puppet", config: { mode: "interactive" } }),
    wire.result("subscribe", { channel, flowControl: { receive: { windowBytes: 1 } } }),
  ]);
  expect(snapshot).toMatchObject({ resource: channel, state: { lifecycle: "ready", activeClients: [] } });
  expect(snapshot.state.chats.map(({ resource }) => resource)).toEqual([snapshot.state.defaultChat]);
  expect(snapshot.state.config.values).toEqual({
    permissionLevel: "ask",
    permissionMode: "ask",
    isolation: "folder",
    folder: expect.any(String),
  });
  expect(snapshot.state.workingDirectories).toEqual([expect.stringMatching(/hostler-scratch$/)]);
});

describe("reconnect", () => {
  const reconnect = async (
    host,
    old: Wire,
    subscriptions: string[],
    lastSeenServerSeq = old.envelopes.at(-1).serverSeq,
  ) => {
    const wire = await Wire.open(host, old.clientId);
    // VS Code sends no channel.
    wire.send({
      id: "again",
      method: "reconnect",
      params: { clientId: old.clientId, lastSeenServerSeq, subscriptions },
    });
    return { wire, ...(await wire.frame(({ id }) => id === "again")) };
  };

  test("replays exactly what was missed, less other clients' rejections, and names what is gone", async () => {
    const rig = await puppetHost();
    const [wire, other] = [await rig.connect(), await rig.connect()];
    const [{ chat }, doomed] = [await rig.open(wire), await rig.open(wire)];
    const turn = await rig.begin(wire, chat);
    await wire.settled();
    wire.socket.terminate();
    await other.state(chat);
    turn.say("missed");
    await other.dispatch(chat, userTurn("rejected"));
    await other.result("disposeSession", { channel: doomed.session });

    const { wire: back, result } = await reconnect(rig.host, wire, [chat, doomed.chat]);

    expect(result).toMatchObject({ type: "replay", missing: [doomed.chat] });
    expect(result.actions.map(({ action }) => action.content ?? action.type)).toEqual(["chat/responsePart", "missed"]);
    turn.end();
    await back.action(({ type }) => type === "chat/turnComplete");
  });

  test("does not replay what a later snapshot already held", async () => {
    const rig = await puppetHost();
    const [wire, other] = [await rig.connect(), await rig.connect()];
    const { chat } = await rig.open(other);
    await rig.exchange(other, chat);
    await wire.state(chat);
    expect((await reconnect(rig.host, wire, [chat], 0)).result).toEqual({ type: "replay", actions: [], missing: [] });
  });

  test("gives snapshots when the gap is too old", async () => {
    const rig = await puppetHost();
    const wire = await rig.connect();
    const { chat } = await rig.open(wire);
    const turn = await rig.begin(wire, chat);
    await wire.settled();
    wire.socket.terminate();
    turn.say("x".repeat(5_000_000));

    const { result } = await reconnect(rig.host, wire, [chat]);

    expect(result.type).toBe("snapshot");
    expect(result.snapshots[0].state.activeTurn.responseParts[0].content).toHaveLength(5_000_000);
  });

  test("after a restart the client is unknown, and serverSeq has still risen", async () => {
    const rig = await puppetHost();
    const wire = await rig.connect();
    const { chat } = await rig.open(wire);
    await rig.exchange(wire, chat);
    await rig.restart();

    const { wire: back, error } = await reconnect(rig.host, wire, [chat]);

    expect(error.code).toBe(-32008);
    const { serverSeq } = await back.result("initialize", { protocolVersions: ["1.0.0"], clientId: back.clientId });
    expect(serverSeq).toBeGreaterThan(wire.envelopes.at(-1).serverSeq);
  });
});

test("a client that stops reading is dropped, and the others are not", async () => {
  const rig = await puppetHost();
  const [wire, stalled] = [await rig.connect(), await rig.connect()];
  const { chat } = await rig.open(wire);
  await stalled.state(chat);
  stalled.socket.pause();

  for (let reply = 0; reply < 16; reply++) await rig.exchange(wire, chat, "More", "x".repeat(2_000_000));

  const closed = once(stalled.socket, "close");
  stalled.socket.resume();
  await closed;
  expect(stalled.actionsOn(chat).length).toBeLessThan(wire.actionsOn(chat).length);
});

test("a client that loses its first snapshots after a restart gets new ones, not a replay", async () => {
  const rig = await puppetHost();
  const before = await rig.connect();
  const { chat } = await rig.open(before);
  await rig.begin(before, chat);
  const lastSeenServerSeq = before.envelopes.at(-1).serverSeq;
  await rig.restart();
  const lost = await rig.connect([chat]);

  const { clientId } = lost;
  const again = await Wire.open(rig.host, clientId);
  const result = await again.result("reconnect", { clientId, lastSeenServerSeq, subscriptions: [chat] });

  expect(result).toMatchObject({ type: "snapshot", snapshots: [{ state: { turns: [{ state: "error" }] } }] });
});
