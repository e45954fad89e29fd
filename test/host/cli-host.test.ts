// The commands that start, find and stop a host.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DEFAULT_PORT, readHostRecord } from "../../src/config/host-record.ts";
import { Command, hostForTest, Sandbox } from "../support/host/index.ts";
import { inTerminal } from "../support/host/terminal.ts";

const ONE_LINE = /^hostler: [^\n]+\n$/;

/** A sandbox with no host. One that a command starts there is stopped when the test ends. */
function emptySandbox() {
  const sandbox = new Sandbox();
  const spawn = (args, env) => new Command(args, { cwd: sandbox.root, env: { ...sandbox.env, ...env } });
  const run = (args, env) => spawn(args, env).finished;
  onTestFinished(async () => {
    await run(["stop"]);
    await expect.poll(() => sandbox.processes()).toEqual([]);
    sandbox.remove();
  });
  return { sandbox, spawn, run };
}

/** Holds a port until the test ends, and counts who connects. */
async function occupy(port) {
  const server = createServer((socket) => (holder.visits++, socket.destroy()));
  const holder = { port, visits: 0 };
  onTestFinished(() => void server.close());
  await once(server.listen(port, "127.0.0.1"), "listening").then(
    () => (holder.port = server.address().port),
    (error) => expect(error.code).toBe("EADDRINUSE"),
  );
  return holder;
}

describe("with no host running", () => {
  test("`status` and `stop` start none", async () => {
    const { sandbox, run } = emptySandbox();
    expect(await run(["status"])).toMatchObject({ code: 3, stdout: expect.stringContaining("No host is running") });
    expect(JSON.parse((await run(["status", "--json"])).stdout)).toEqual({ running: false, dataFolder: sandbox.data });
    expect(await run(["stop"])).toMatchObject({ code: 0, stdout: "No host is running.\n" });
    expect(readHostRecord(sandbox.data)).toBeUndefined();
  });

  test("racing commands start one host, which stays until it is stopped", async () => {
    const { sandbox, run } = emptySandbox();
    const results = await Promise.all([run([]), run(["ls"]), run(["run", "--agent", "demo", "hello"])]);
    expect(results).toMatchObject([
      { code: 0, stdout: expect.stringContaining("is running at") },
      { code: 0 },
      { code: 0 },
    ]);
    const status = JSON.parse((await run(["status", "--json"])).stdout);
    expect(status).toMatchObject({ running: true, sessions: 1, pid: readHostRecord(sandbox.data).pid });

    expect(await run(["stop"])).toMatchObject({ code: 0, stdout: "Stopped the host.\n" });
    expect((await run(["status"])).code).toBe(3);
    expect(JSON.parse((await run(["ls", "--json"])).stdout)).toHaveLength(1);
  });

  test("a background host moves to a free port, but `serve` says that its port is taken", async () => {
    const { sandbox, run } = emptySandbox();
    await occupy(DEFAULT_PORT);
    const { port } = await occupy(0);
    const refused = await run(["serve", "--port", String(port)]);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(ONE_LINE) });
    expect(refused.stderr).toContain(String(port));

    expect((await run(["ls"])).code).toBe(0);
    expect(new URL(readHostRecord(sandbox.data).url).port).not.toBe(String(DEFAULT_PORT));
  });

  test("whoever has a dead host's port is not contacted", async () => {
    const { sandbox, spawn, run } = emptySandbox();
    const ended = spawn(["--version"]);
    await ended.finished;
    const stranger = await occupy(0);
    const record = { pid: ended.child.pid, url: `ws://127.0.0.1:${stranger.port}` };
    writeFileSync(join(sandbox.data, "host.json"), JSON.stringify(record));
    expect((await run(["ls"])).code).toBe(0);
    expect(stranger.visits).toBe(0);
  });

  test("a host that cannot start says why through the command", async () => {
    const { sandbox, run } = emptySandbox();
    sandbox.writeSettings({ limits: { depth: "deep" } });
    const { code, stderr } = await run(["ls"]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(ONE_LINE) });
    expect(stderr).toMatch(/config\.jsonc.*depth/);
  });

  test.each([
    ["hostler.db", /hostler\.db is damaged.*Restore it/],
    ["host.lock", /host\.lock is damaged.*Delete it/],
  ])("a damaged %s is named, with the cure, and left as it is", async (name, message) => {
    const { sandbox, run } = emptySandbox();
    const [file, junk] = [join(sandbox.data, name), "junk".repeat(1000)];
    sandbox.writeSettings({});
    writeFileSync(file, junk);
    const { code, stderr } = await run(["ls"]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(ONE_LINE) });
    expect(stderr).toMatch(message);
    expect(readFileSync(file, "utf8")).toBe(junk);
  });

  test("`serve` names a data folder that it cannot use", async () => {
    const { sandbox, run } = emptySandbox();
    const file = join(sandbox.root, "a-file");
    writeFileSync(file, "");
    const { code, stderr } = await run(["serve", "--port", "0", "--data", file]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(ONE_LINE) });
    expect(stderr).toMatch(/Cannot use .*a-file.*--data/);
  });

  test("an unknown log level is refused with the known ones", async () => {
    const { code, stderr } = await emptySandbox().run(["ls"], { HOSTLER_LOG: "verbose" });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/HOSTLER_LOG.*"verbose".*debug/) });
  });

  test.each(["SIGINT", "SIGTERM"])("`serve` prints its URL but not its token, and closes on %s", async (signal) => {
    const { sandbox, spawn } = emptySandbox();
    const serve = spawn(["serve", "--port", "0"]);
    await serve.printed(/ws:\/\/127\.0\.0\.1:\d+/);
    serve.child.kill(signal);
    const { code, stdout, stderr } = await serve.finished;
    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain(readFileSync(join(sandbox.data, "token"), "utf8").trim());
    expect(readHostRecord(sandbox.data)).toBeUndefined();
  });

  test.each([
    [["rum"], /unknown command 'rum'.*run/],
    [["schedule", "list"], /unknown command 'schedule list'.*add, ls, show/],
    [["agents", "install", "claude"], /unknown command 'agents install'.*add/],
    [["help", "schedule", "list"], /unknown command 'list'/],
    [["run", "--cwd=~/missing", "hi"], /^[^~]*missing is not a folder/],
    [["run"], /prompt is empty/],
    [["run", "--permissions", "root", "hi"], /read-only, ask, edits, full/],
    [["run", "--max-cost", "lots", "hi"], /--max-cost.*US dollars/],
    [["run", "--effort", "high", "hi"], /--effort needs --model/],
    [["run", "--cwd", "missing", "hi"], /missing is not a folder/],
    [["serve", "--port", "70000"], /0 to 65535/],
    [["agents", "add", "nobody"], /Choose from claude, codex/],
    [["approve"], /missing required argument 'target'/],
  ])("%j is a usage error, and starts nothing", async (args, expected) => {
    const { sandbox, run } = emptySandbox();
    const { code, stderr } = await run(args);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(ONE_LINE) });
    expect(stderr).toMatch(expected);
    expect(readHostRecord(sandbox.data)).toBeUndefined();
  });
});

describe("with a host running", () => {
  test("--url takes its token from the URL or the environment, and starts nothing", async () => {
    const host = await hostForTest();
    const { sandbox, run } = emptySandbox();
    expect((await run(["status", "--url", `${host.url}/?tkn=${host.token}`], { HOSTLER_TOKEN: "old" })).code).toBe(0);
    expect((await run(["--url", host.url, "ls"], { HOSTLER_TOKEN: host.token })).code).toBe(0);
    expect(await run(["ls", "--url", host.url])).toMatchObject({ code: 1, stderr: expect.stringMatching(/token/i) });

    const { port } = await occupy(0);
    expect(await run(["ls", "--url", `ws://127.0.0.1:${port}`])).toMatchObject({ code: 3 });
    expect(readHostRecord(sandbox.data)).toBeUndefined();
  });

  test("a second `serve` on its data folder says who holds it", async () => {
    const host = await hostForTest();
    const { code, stderr } = await host.run(["serve", "--port", "0"]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(ONE_LINE) });
    expect(stderr).toContain(String(host.process.child.pid));
  });

  test("`trust` grants and revokes", async () => {
    const host = await hostForTest();
    const cwd = host.sandbox.project();
    const isTrusted = async () => (await host.client.request("x-hostler/trust", { folder: cwd })).trusted;
    expect((await host.run(["trust"], { cwd })).stdout).toContain(`${cwd} is trusted`);
    expect(await isTrusted()).toBe(true);
    expect((await host.run(["trust", cwd, "--revoke"])).stdout).toContain("is not trusted");
    expect(await isTrusted()).toBe(false);
  });
});

describe("with no runtime installed", () => {
  function bareHost() {
    const sandbox = new Sandbox();
    return hostForTest({ sandbox, env: { HOSTLER_RUNTIMES: sandbox.folder("runtimes") } });
  }

  test("`agents`, `models` and `run` each say how to add one", async () => {
    const host = await bareHost();
    const agents = await host.run(["agents"]);
    expect(agents.stdout).toMatch(/^claude.* not installed .*hostler agents add claude/m);
    expect(agents.stdout).toMatch(/^demo.* ready/m);

    const models = await host.run(["models"]);
    expect(models.stdout).toMatch(/^demo +scripted +Scripted demo/m);
    expect(models.stderr).toContain("hostler agents add codex");
    expect(JSON.parse((await host.run(["models", "--agent", "demo", "--json"])).stdout)).toMatchObject([
      { provider: "demo", id: "scripted" },
    ]);

    const { code, stderr } = await host.run(["run", "--agent", "claude", "hello"]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(ONE_LINE) });
    expect(stderr).toContain("hostler agents add claude");
    expect(await host.sessions()).toEqual([]);
  });

  test("at a terminal, `run` offers to install it", async () => {
    const host = await bareHost();
    const terminal = inTerminal("hostler run --agent codex hello", { cwd: host.sandbox.root, env: host.env });
    await terminal.shows(/Install it now, about \d+ MB\? \(y\/N\)/);
    terminal.type("\r");
    await terminal.shows(/hostler agents add codex/);
    expect(await terminal.exited).toBe(1);
  });
});
