// The real host, killed or told to stop at a bad moment.
import { execFileSync, spawn } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { stallOn } from "../../bench/load/clients.ts";
import { longHistory } from "../../bench/load/long-history.ts";
import { listProcesses } from "../../src/agents/process/process-table.ts";
import { replyText } from "../../src/client/index.ts";
import { crashes } from "../crashes/crashes.ts";
import { Sandbox, writeFile } from "../support/host/index.ts";
import { hostWithJobs } from "../support/host/machine.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

test("keeps every promise through 20 kills", { timeout: 600_000 }, async () => {
  const counts = await crashes(20, 1);

  expect(counts.kills).toBe(20);
  const work = ["confirmations answered", "children created", "merges", "deletions"];
  for (const what of ["turns interrupted", "turns complete", ...work]) {
    expect(counts[what], what).toBeGreaterThan(0);
  }
});

test("a restarted host ends the stubborn agents of a killed one, and spares a pid in a stale record", async () => {
  const { host, agent, open } = await hostWithJobs();
  await (await open("stubborn")).send("job stream first");
  const unrelated = spawn("sleep", ["300"]);
  onTestFinished(() => void unrelated.kill());
  const record = join(
    host.sandbox.data,
    readdirSync(host.sandbox.data).find((name) => name.startsWith("processes-"))!,
  );
  const children = (await listProcesses()).filter(({ parentPid }) => parentPid === host.process.child.pid);
  const watchdog = children.find(({ pid }) => !agent.pids().includes(pid))!;
  host.process.child.kill("SIGSTOP");
  process.kill(watchdog.pid, "SIGKILL");
  await host.kill();
  const stale = JSON.parse(readFileSync(record, "utf8"));
  writeFileSync(record, JSON.stringify({ ...stale, roots: [...stale.roots, { pid: unrelated.pid, startTime: 1 }] }));
  expect(agent.pids()).toHaveLength(2);

  await host.restart();

  expect(agent.pids()).toEqual([]);
  expect((await listProcesses()).map(({ pid }) => pid)).toContain(unrelated.pid);
});

test("SIGTERM stops the host though an agent, git, a terminal and a client all hold on", async () => {
  const sandbox = new Sandbox();
  const [bin, hang] = [sandbox.folder("bin"), join(sandbox.root, "hang")];
  const realGit = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const stubborn = (sign: string) => `trap '' TERM HUP INT; touch "${sign}"; sleep 500`;
  writeFile(
    join(bin, "git"),
    `#!/bin/sh\nif [ -f "${hang}" ]; then ${stubborn(`${hang}.git`)}; fi\nexec "${realGit}" "$@"`,
  );
  chmodSync(join(bin, "git"), 0o755);
  const { host, open } = await hostWithJobs({}, { PATH: `${bin}:${sandbox.env.PATH}` }, sandbox);
  const [streaming, inGit] = [await open("stubborn"), await open("jobs", sandbox.project())];
  await streaming.start("job endless first");
  await streaming.feed.until(({ activeTurn }) => replyText(activeTurn!));
  writeFile(hang, "");
  await inGit.start("job stream second");
  const channel = "ahp-terminal:/stubborn";
  const claim = { kind: "client", clientId: host.client.clientId } as const;
  await host.client.request("createTerminal", { channel, claim, cwd: pathToFileURL(streaming.folder).href });
  await host.client.dispatch(channel, { type: "terminal/input", data: `${stubborn(`${hang}.terminal`)}\r` });
  onTestFinished(await stallOn(host, [streaming.uri]));
  await expect.poll(() => existsSync(`${hang}.git`) && existsSync(`${hang}.terminal`)).toBe(true);
  const askedMs = performance.now();

  host.process.child.kill("SIGTERM");

  expect(await host.process.finished).toMatchObject({ code: 0, stderr: "" });
  expect(performance.now() - askedMs).toBeLessThan(10_000);
  expect(sandbox.processes()).toEqual([]);
  expect(existsSync(join(sandbox.data, "host.json"))).toBe(false);
});

test("the next message after a kill tells the model how far its reply had got, once", async () => {
  const host = await scriptedHost({ killable: true });
  const [before, turn] = await host.begin("Count.");
  turn.say("One, two, thr");
  await before.feed.until(({ activeTurn }) => replyText(activeTurn!));
  await host.restart();
  const chat = await host.chat(before.uri);

  await chat.start("Go on.");
  const next = await host.turn("Go on.");
  next.end("ee.");
  await chat.queue("Thanks.");

  expect(next.text).toMatch(/cut off.*\n<partial_reply>\nOne, two, thr\n<\/partial_reply>\n\nGo on\.$/);
  expect((await host.turn("Thanks.")).text).toBe("Thanks.");
});

test("a history larger than the heap is streamed, and served newest first after a restart", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());

  const { chats } = await longHistory(sandbox, { items: 2400, megabytes: 120, itemsPerTurn: 40, heapMegabytes: 96 });

  expect(chats).toHaveLength(3);
  for (const { firstPage, turns } of chats) expect(firstPage).toBeLessThan(turns);
});
