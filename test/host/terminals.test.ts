// Terminals, on real shells.
import { randomUUID } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { MAX_SCROLLBACK, MAX_TERMINALS } from "../../src/protocol/limits.ts";
import { reduce } from "../../src/protocol/reducers/index.ts";
import { hostForTest } from "../support/host/index.ts";
import { puppetHost } from "../support/host/puppet.ts";
import { ROOT, Wire } from "../support/host/wire.ts";

const claimOf = ({ clientId }: Wire) => ({ kind: "client", clientId });

async function create(wire: Wire, params: object = {}): Promise<string> {
  const channel = `ahp-terminal:/${randomUUID()}`;
  await wire.result("createTerminal", { channel, claim: claimOf(wire), ...params });
  return channel;
}

async function follow(wire: Wire, channel: string) {
  const first = await wire.state(channel);
  const terminal = {
    channel,
    first,
    state: () => wire.actionsOn(channel).reduce((state, action) => reduce("terminal", state, action), first),
    /** All since it was last cleared, where the state has only the end. */
    output: (): string =>
      wire.actionsOn(channel).reduce((text, action) => {
        if (action.type === "terminal/cleared") return "";
        return action.type === "terminal/data" ? text + action.data : text;
      }, first.content[0]?.value ?? ""),
    type: (data: string) => wire.dispatch(channel, { type: "terminal/input", data }),
    shows: (text: string) => expect.poll(() => terminal.output().includes(text), { message: text }).toBe(true),
    exited: () => wire.frame(({ params }) => params?.channel === channel && params.action.type === "terminal/exited"),
  };
  return terminal;
}

const open = async (wire: Wire, params?: object) => follow(wire, await create(wire, params));
const listed = async (wire: Wire) => (await wire.state(ROOT)).terminals.map(({ resource }) => resource);

test("an agent does not inherit an open terminal", async () => {
  const spy = { command: "/bin/sh", args: ["-c", 'ls -l /proc/$$/fd > "$HOME/files"'] };
  const host = await hostForTest({ settings: { agents: { spy } } });
  await open(await Wire.initialized(host));

  await host.client.request("x-hostler/agents", { provider: "spy", check: true });

  const files = readFileSync(join(host.sandbox.home, "files"), "utf8");
  expect(files).toContain(" 0 -> ");
  expect(files).not.toContain("ptmx");
});

test("a terminal runs a shell at the size and in the folder given, until it exits", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect([ROOT]);
  const folder = rig.sandbox.folder("a folder");
  const cwd = pathToFileURL(folder).href;
  const terminal = await open(wire, { name: "Build", cwd, cols: 100, rows: 30 });
  expect(terminal.first).toMatchObject({ title: "Build", cwd, cols: 100, rows: 30, isPty: true, claim: claimOf(wire) });

  await terminal.type('echo "$(pwd) $(stty size) $TERM"\r');
  await terminal.shows(`${folder} 30 100 xterm-256color`);
  await wire.dispatch(terminal.channel, { type: "terminal/resized", cols: 55, rows: 11 });
  await terminal.type("stty size\r");
  await terminal.shows("11 55");
  await wire.dispatch(terminal.channel, { type: "terminal/titleChanged", title: "Tests" });
  await wire.dispatch(terminal.channel, { type: "terminal/cleared" });
  await terminal.type("exit 3\r");
  await terminal.exited();

  const state = await wire.state(terminal.channel);
  expect(state).toEqual(terminal.state());
  expect(terminal.output()).not.toContain("11 55");
  const lifecycle = { status: "exited", exitCode: 3 };
  const terminals = [{ resource: terminal.channel, title: "Tests", claim: claimOf(wire), lifecycle }];
  expect(wire.actionsOn(ROOT).findLast(({ type }) => type === "root/terminalsChanged").terminals).toEqual(terminals);
  expect((await wire.state(ROOT)).terminals).toEqual(terminals);
  expect((await terminal.type("ls\r")).rejectionReason).toMatch(/has exited/);
  const resized = await wire.dispatch(terminal.channel, { type: "terminal/resized", cols: 9, rows: 9 });
  expect(resized.rejectionReason).toBeUndefined();
});

test("bad requests and actions are refused with their cause", async () => {
  const rig = await puppetHost();
  const wire = await rig.connect();
  const [{ session, chat }, other] = [await rig.open(wire), await rig.open(wire)];
  const channel = await create(wire);
  const refusal = async (params: object) =>
    (await wire.call("createTerminal", { channel: "ahp-terminal:/new", claim: claimOf(wire), ...params })).error;

  expect((await refusal({ channel })).code).toBe(-32010);
  expect((await refusal({ channel: chat })).code).toBe(-32010);
  expect((await refusal({ channel: ROOT })).code).toBe(-32602);
  expect((await refusal({ channel: "ahp-session:/later" })).code).toBe(-32602);
  expect((await refusal({ cols: 0 })).message).toMatch(/cols/);
  expect((await refusal({ cwd: join(rig.sandbox.root, "missing") })).message).toMatch(/does not exist/);
  expect((await refusal({ claim: { kind: "session", session: "ahp-session:/none", chat } })).code).toBe(-32001);
  expect((await refusal({ claim: { kind: "session", session, chat: other.chat } })).message).toMatch(/not in the/);
  expect((await wire.dispatch(channel, { type: "terminal/data", data: "x" })).rejectionReason).toMatch(/host's alone/);
  expect((await wire.dispatch(channel, { type: "terminal/resized", cols: -1, rows: 1 })).rejectionReason).toMatch(
    /cols/,
  );
  expect(await listed(wire)).toEqual([channel]);
});

test("others see the output but not the keystrokes", async () => {
  const rig = await puppetHost();
  const [typist, onlooker] = [await rig.connect(), await rig.connect()];
  const terminal = await open(typist);
  const seen = await follow(onlooker, terminal.channel);
  await terminal.type("stty -echo; echo asking $((1+1)); read word; echo got ${#word}\r");
  await terminal.shows("asking 2");
  await terminal.type("swordfish\r");
  await seen.shows("got 9");
  expect(JSON.stringify(onlooker.frames)).not.toContain("swordfish");
});

describe("claims", () => {
  test("only the holder passes one on, until it has left; its shell runs on", async () => {
    const rig = await puppetHost();
    const [holder, rival] = [await rig.connect(), await rig.connect()];
    const channel = await create(holder);
    const claim = (from: Wire, to: Wire) => from.dispatch(channel, { type: "terminal/claimed", claim: claimOf(to) });

    expect((await claim(rival, rival)).rejectionReason).toMatch(/Another client holds/);
    expect((await claim(holder, rival)).rejectionReason).toBeUndefined();
    expect((await claim(holder, holder)).rejectionReason).toMatch(/Another client holds/);
    rival.socket.terminate();
    await expect.poll(async () => (await claim(holder, holder)).rejectionReason).toBeUndefined();

    expect((await holder.state(ROOT)).terminals[0].claim).toEqual(claimOf(holder));
    const terminal = await follow(holder, channel);
    await terminal.type("echo $((6*7))\r");
    await terminal.shows("42");
  });

  test("a session's terminal starts in its folder and goes with it, unless a client has taken it", async () => {
    const rig = await puppetHost();
    const wire = await rig.connect();
    const folder = rig.sandbox.folder();
    const workingDirectories = [pathToFileURL(folder).href];
    const claim = { kind: "session", ...(await rig.open(wire, { workingDirectories })) };
    const [owned, taken] = [await open(wire, { claim }), await create(wire, { claim, cwd: rig.sandbox.home })];
    expect(owned.first.cwd).toBe(workingDirectories[0]);
    await wire.dispatch(taken, { type: "terminal/claimed", claim: claimOf(wire) });

    await wire.result("disposeSession", { channel: claim.session });
    expect(await listed(wire)).toEqual([taken]);
    await expect.poll(() => rig.sandbox.processes().filter(({ command }) => command === "/bin/sh ")).toHaveLength(1);
  });

  test("at the limit, a terminal whose client has left makes room, and one in use never does", async () => {
    const rig = await puppetHost();
    const [stayer, leaver] = [await rig.connect(), await rig.connect()];
    for (let count = 1; count < MAX_TERMINALS; count++) await create(stayer);
    const abandoned = await create(leaver);
    const another = () => stayer.call("createTerminal", { channel: "ahp-terminal:/more", claim: claimOf(stayer) });
    expect((await another()).error.message).toMatch(/64 terminals are in use/);

    leaver.socket.terminate();
    await expect.poll(async () => (await another()).error).toBeUndefined();
    expect(await listed(stayer)).toHaveLength(MAX_TERMINALS);
    expect(await listed(stayer)).not.toContain(abandoned);
  });
});

describe("output", () => {
  test("none is lost when a program prints much and exits", async () => {
    const rig = await puppetHost();
    const lines = Array.from({ length: 12_000 }, (_, index) => `${index + 1}€\r\n`).join("");
    const runs = async (wire: Wire) => {
      for (let run = 0; run < 5; run++) {
        const terminal = await open(wire);
        await terminal.type("exec seq -f %g€ 12000\r");
        await terminal.exited();
        expect(terminal.output().endsWith(lines)).toBe(true);
        await wire.result("disposeTerminal", { channel: terminal.channel });
      }
    };
    await Promise.all(Array.from({ length: 8 }, async () => runs(await rig.connect())));
  });

  test("a flood comes in few frames, keeps scrollback bounded, writes nothing and starves no chat", async () => {
    const rig = await puppetHost();
    const [wire, talker] = [await rig.connect(), await rig.connect()];
    const { chat } = await rig.open(talker);
    const terminal = await open(wire);
    const logWrittenAt = () => statSync(join(rig.host.dataFolder, "hostler.db-wal")).mtimeMs;
    const before = logWrittenAt();
    await terminal.type("yes\r");
    await expect.poll(() => terminal.output().length).toBeGreaterThan(3 * MAX_SCROLLBACK);
    expect(logWrittenAt()).toBe(before);
    expect(terminal.output().length / wire.actionsOn(terminal.channel).length).toBeGreaterThan(2000);

    await rig.exchange(talker, chat);
    await terminal.type("\x03");
    await terminal.type("echo $((6*7))\r");
    await terminal.shows("42");
    const [{ value }] = (await talker.state(terminal.channel)).content;
    expect(value.length).toBeLessThanOrEqual(MAX_SCROLLBACK);
    expect(terminal.state().content[0].value.length).toBeLessThanOrEqual(MAX_SCROLLBACK);
    expect(value).toMatch(/^y\r\n[^]*42/);
  });

  test("a flood waits for a client that reads slowly, which loses nothing", async () => {
    const rig = await puppetHost();
    const [slow, quick] = [await rig.connect(), await rig.connect()];
    const terminal = await open(quick);
    const behind = await follow(slow, terminal.channel);
    slow.socket.pause();
    // Each of these takes six bytes in JSON, so that all of them are more than a client may have unread.
    await terminal.type("head -c 5000000 /dev/zero; exit\r");
    const frames = () => quick.frames.length;
    let seen = 0;
    await expect.poll(() => seen === (seen = frames()) && seen > 10, { interval: 300 }).toBe(true);
    expect(terminal.state().lifecycle.status).toBe("running");

    slow.socket.resume();
    await behind.exited();
    expect(behind.output().replaceAll(/[^\0]/g, "")).toHaveLength(5_000_000);
  });
});

test("input that a program does not read holds nothing up, is bounded, and arrives whole", async () => {
  const host = await hostForTest();
  const wire = await Wire.initialized(host);
  const terminal = await open(wire);
  const [gate, saved] = [join(host.sandbox.root, "gate"), join(host.sandbox.root, "saved")];
  await terminal.type(
    `mkfifo ${gate}; stty raw -echo; echo raw $((1+1)); cat ${gate}; head -c 600000 > ${saved}; exit\r`,
  );
  await terminal.shows("raw 2");

  const pasted = "0123456789".repeat(60_000);
  expect((await terminal.type(pasted)).rejectionReason).toBeUndefined();
  expect((await terminal.type(pasted)).rejectionReason).toMatch(/1 MiB of input/);
  await (await open(wire)).type(`: > ${gate}\r`);
  await terminal.exited();
  expect(readFileSync(saved, "utf8") === pasted).toBe(true);
});

describe("processes", () => {
  const STUBBORN = "trap '' HUP TERM; sleep 1001 & echo started $((1+1)); sleep 1002\r";

  test("disposing ends the shell and its jobs, and may be repeated", async () => {
    const rig = await puppetHost();
    const wire = await rig.connect();
    const terminal = await open(wire);
    const sleepers = () => rig.sandbox.processes().filter(({ command }) => command.startsWith("sleep"));
    await terminal.type(STUBBORN);
    await expect.poll(sleepers).toHaveLength(2);

    await wire.result("disposeTerminal", { channel: terminal.channel });
    await wire.result("disposeTerminal", { channel: terminal.channel });
    expect((await wire.call("subscribe", { channel: terminal.channel })).error.code).toBe(-32001);
    expect(await listed(wire)).toEqual([]);
    await expect.poll(sleepers).toEqual([]);
  });

  test.each(["stop", "kill"] as const)("no shell has the host's token, or outlives its %s", async (end) => {
    const host = await hostForTest({ env: { HOSTLER_TOKEN: "a-token-that-is-long-enough-to-be-taken" } });
    const terminal = await open(await Wire.initialized(host));
    await terminal.type(`env; ${STUBBORN}`);
    await terminal.shows("started 2");
    expect(terminal.output()).toContain(`HOME=${host.sandbox.home}`);
    expect(terminal.output()).not.toContain(host.token);

    await host[end]();
    await host.noProcessesLeft();
  });
});
