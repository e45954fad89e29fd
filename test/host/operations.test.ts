// The log, the metrics, and where the token may not be found.
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { readHostRecord } from "../../src/config/host-record.ts";
import { descendantsOf, environmentsOf, filesHolding, logEntries, logOf } from "../support/host/exposure.ts";
import { ask, bearer } from "../support/host/http.ts";
import { Command, hostForTest, Sandbox } from "../support/host/index.ts";
import { checkout } from "../support/host/repository.ts";
import { Wire } from "../support/host/wire.ts";
import { worktreeHost } from "../support/host/worktrees.ts";

test("the log follows starts, turns, failures and stops, with none of their words", async () => {
  const host = await hostForTest({ env: { HOSTLER_LOG: "trace" } });
  const chat = await host.openChat();
  const done = await chat.send("Quixotic plans");
  const cutOff = await chat.start("Confirm the quixotic plans");
  await chat.confirmation();
  await host.kill();
  await host.restart();
  await host.stop();

  const turn = { agent: "demo", chat: expect.any(String), task: expect.any(String), sender: "person" };
  expect(logEntries(host.sandbox).filter(({ msg }) => /^(the host|a turn)/.test(msg))).toMatchObject([
    { level: "info", time: expect.stringMatching(/Z$/), msg: "the host started", pid: expect.any(Number) },
    { msg: "a turn started", ...turn, turn: done.id },
    { msg: "a turn ended", ...turn, turn: done.id, outcome: "completed", durationMs: expect.any(Number) },
    { msg: "a turn started", turn: cutOff },
    { msg: "the host started", url: host.url },
    { level: "warn", msg: "a turn ended", turn: cutOff, outcome: "failed", errorType: "interrupted" },
    { msg: "the host stopped" },
  ]);
  expect(logOf(host.sandbox)).not.toMatch(new RegExp(`quixotic|scripted|pretend|${host.token}`, "i"));
});

test("a worktree is logged without the words of the prompt that named it", async () => {
  const { rig, isolated } = await worktreeHost();
  const session = await isolated();
  await session.turn(({ write }) => write("a.txt", "edited\n"));

  expect(await session.archive()).toContain("fix-the-parser");

  expect(logOf(rig.sandbox)).toMatch(/-worktrees\/\*-[0-9a-f]{8}/);
  expect(logOf(rig.sandbox)).not.toMatch(/parser/i);
});

test("/metrics counts what the host does, in Prometheus's format", async () => {
  const host = await hostForTest();
  const chat = await host.openChat();
  await chat.start("confirm");
  await chat.cancel();
  await chat.send("Hello");
  await chat.start("confirm");
  await chat.queue("Later");
  await ask(host.url, "/metrics");

  const { headers, body } = await ask(host.url, "/metrics", bearer(host.token));

  const lines = body.split("\n");
  expect(headers["content-type"]).toMatch(/^text\/plain; version=0\.0\.4/);
  expect(lines.pop()).toBe("");
  for (const line of lines) expect(line).toMatch(/^(# HELP \w+ .+|# TYPE \w+ (gauge|counter)|\w+(\{.+\})? [\d.]+)$/);
  expect(lines).toEqual(
    expect.arrayContaining([
      "hostler_healthy 1",
      "hostler_sessions 1",
      "hostler_turns_running 1",
      'hostler_turns_total{agent="demo",outcome="completed"} 1',
      'hostler_turns_total{agent="demo",outcome="cancelled"} 1',
      "hostler_messages_queued 1",
      "hostler_connections 1",
      "hostler_refusals_total 1",
    ]),
  );
  const page = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  for (const [name] of body.matchAll(/(?<=^# TYPE )\w+/gm)) expect(page).toContain(`\`${name}\``);
});

test("HOSTLER_TOKEN reaches no background host, hook, set-up command, terminal or file", async () => {
  const sandbox = new Sandbox();
  const token = `chosen-${sandbox.root.slice(-6)}-by-the-owner`;
  const repo = checkout(sandbox, sandbox.project());
  const [hookSaw, setUpSaw] = [join(sandbox.root, "hook"), join(sandbox.root, "set-up")];
  writeFileSync(repo.path(".git/hooks/reference-transaction"), `#!/bin/sh\nenv > ${hookSaw}\n`);
  chmodSync(repo.path(".git/hooks/reference-transaction"), 0o755);
  sandbox.writeSettings({ worktrees: { setUp: `env > ${setUpSaw}` } });
  const env = { ...sandbox.env, HOSTLER_TOKEN: token, HOSTLER_LOG: "trace" };
  const run = (...args: string[]) => new Command(args, { cwd: repo.folder, env }).finished;
  onTestFinished(async () => {
    await run("stop");
    await expect.poll(() => sandbox.processes()).toEqual([]);
    sandbox.remove();
  });

  await run("trust");
  expect((await run("run", "--agent", "demo", "--worktree", "Hello")).code).toBe(0);
  const { url, pid } = readHostRecord(sandbox.data)!;
  const wire = await Wire.initialized({ url, token });
  await wire.result("createTerminal", {
    channel: "ahp-terminal:/1",
    claim: { kind: "client", clientId: wire.clientId },
  });

  const environments = environmentsOf([pid, ...descendantsOf(pid)]);
  for (const name of ["serve --background", "hostler-watchdog", "/bin/sh \\w+="]) {
    expect(environments).toMatch(new RegExp(`${name}.*HOSTLER_DATA=`));
  }
  expect(environments).not.toContain(token);
  for (const file of [hookSaw, setUpSaw]) {
    expect(readFileSync(file, "utf8")).toContain("HOSTLER_DATA");
    expect(readFileSync(file, "utf8")).not.toContain(token);
  }
  expect(filesHolding(sandbox, token)).toEqual([]);
  const refusal = await connect({ url: `${url}/?tkn=${token}x` }).catch((error: Error) => error.message);
  expect(refusal).toMatch(/^The token is missing or wrong[^-]*$/);
});
