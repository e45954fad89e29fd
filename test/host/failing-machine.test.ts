// A real host on a machine that sleeps, changes its clock, loses a folder or runs out of files.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { replyText, turnError, userMessage } from "../../src/client/index.ts";
import { hostForTest, Sandbox } from "../support/host/index.ts";
import { hostWithJobs, limit } from "../support/host/machine.ts";
import { puppetHost } from "../support/host/puppet.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

const preloading = (name: string) => ({ NODE_OPTIONS: `--import=${new URL(`../fixtures/${name}`, import.meta.url)}` });

async function hostWithClock(timeouts: object) {
  const sandbox = new Sandbox();
  const offset = join(sandbox.root, "offset");
  const setOffset = (ms: number) => writeFileSync(offset, String(ms));
  setOffset(0);
  const env = { ...preloading("jumping-clock.mjs"), CLOCK_OFFSET: offset };
  return { ...(await hostWithJobs({ timeouts }, env, sandbox)), setOffset };
}

test("a sleep counts towards no time-out, and turns go on after it", async () => {
  const { host, agent, open, setOffset } = await hostWithClock({ cancelSeconds: 4 });
  const [quiet, stopping] = [await open(), await open("stubborn")];
  const turnId = await quiet.start("job await quiet");
  await stopping.start("job await stopping");
  await expect.poll(agent.notes).toHaveLength(2);
  await stopping.cancel();
  const sleepers = [host.process.child.pid!, ...agent.pids()];

  for (const pid of sleepers) process.kill(pid, "SIGSTOP");
  setOffset(DAY_MS);
  agent.release("stopping");
  await setTimeout(4500); // the sleep itself, which outlasts the time that the cancelled agent has to stop
  process.kill(sleepers[0]!, "SIGCONT");
  await host.client.request("ping");
  for (const pid of sleepers) process.kill(pid, "SIGCONT");
  agent.release("quiet");

  expect((await quiet.ended(turnId)).state).toBe("complete");
  expect((await stopping.send("job stream next")).state).toBe("complete");
  expect(agent.pids()).toEqual(sleepers.slice(1));
});

test.each([DAY_MS, -DAY_MS])("a clock that jumps by %d ms neither ends a turn nor hides its silence", async (ms) => {
  const { agent, open, setOffset } = await hostWithClock({ silenceSeconds: 0.5 });
  const chat = await open();
  const turnId = await chat.start("job await quiet");
  await expect.poll(agent.notes).toHaveLength(1);

  setOffset(ms);

  expect(await chat.feed.until(({ activity }) => activity)).toMatch(/Quiet/);
  agent.release("quiet");
  const turn = await chat.ended(turnId);
  expect([turn.state, turn.duration! >= 0]).toEqual(["complete", true]);
});

test("after the clock has gone back, the session that was used last is still listed first", async () => {
  const { host, open, setOffset } = await hostWithClock({});
  const chats = [await open(), await open()];
  for (const chat of chats) await chat.send("job stream before");

  setOffset(-DAY_MS / 2);
  chats.push(await open());

  for (const chat of [chats[2]!, chats[0]!]) await chat.send("job stream after");
  const listed = await host.sessions();
  expect(listed.map(({ defaultChat }) => defaultChat)).toEqual([0, 2, 1].map((index) => chats[index]!.uri));
  expect(listed.toSorted((a, b) => b.modifiedAt.localeCompare(a.modifiedAt))).toEqual(listed);
});

test("a client whose clock is ahead does not keep its session at the top of the list", async () => {
  const host = await hostForTest();
  const folder = host.sandbox.folder();
  const [ahead, later] = [await host.openChat({ folder }), await host.openChat({ folder })];
  const [turnId, startedAt] = [randomUUID(), new Date(Date.now() + DAY_MS).toISOString()];
  await ahead.dispatch({ type: "chat/turnStarted", turnId, startedAt, message: userMessage("confirm") });
  await ahead.dispatch({ type: "chat/turnCancelled", turnId, duration: DAY_MS });

  await later.send("Hello");

  expect((await host.sessions()).map(({ defaultChat }) => defaultChat)).toEqual([later.uri, ahead.uri]);
});

test("a chat whose folder is deleted says so, and works in the one that takes its place", async () => {
  const { open } = await hostWithJobs();
  const [chat, replaced] = [await open(), await open()];
  await Promise.all([chat.send("job edit before"), replaced.send("job edit before")]);

  for (const { folder } of [chat, replaced]) rmSync(folder, { recursive: true });
  mkdirSync(replaced.folder);

  expect(turnError(await chat.send("job edit lost"))?.message).toContain(`The folder ${chat.folder} does not exist`);
  mkdirSync(chat.folder);
  for (const each of [chat, replaced]) {
    await each.send("job edit after");
    expect(readFileSync(join(each.folder, "after.txt"), "utf8")).toBe("after");
  }
});

test("a host with too many files open says so, keeps streaming, and goes on when it has room", async () => {
  const { host, open, problem } = await hostWithJobs();
  const [busy, idle] = [await open(), await open("jobs", host.sandbox.project())];
  await busy.start("job endless busy");
  await busy.feed.until(({ activeTurn }) => replyText(activeTurn!));

  const clear = limit(host, "nofile", readdirSync(`/proc/${host.process.child.pid}/fd`).length);

  await expect(open()).rejects.toThrow(/too many files open/);
  expect(turnError(await idle.send("job stream refused"))?.message).toMatch(/too many files open/);
  expect((await host.run(["status"])).stdout).toMatch(/too many files open/);
  const shown = replyText(busy.state.activeTurn!);
  await busy.feed.until(({ activeTurn }) => replyText(activeTurn!) !== shown);

  clear();

  expect(await problem()).toBeUndefined();
  expect((await idle.send("job stream later")).state).toBe("complete");
});

test("a stray error in the host's process ends no turn", async () => {
  const { host, agent, open } = await hostWithJobs({}, preloading("throwing-sdk.mjs"));
  const chat = await open();
  const turnId = await chat.start("job await turn");

  host.process.child.kill("SIGUSR2");
  await host.process.printed(/a stray throw[^]*a stray rejection/);

  agent.release("turn");
  expect((await chat.ended(turnId)).state).toBe("complete");
});

test("an adapter that throws from every method fails its own turn and no other", async () => {
  const fail = () => {
    throw new Error("The adapter is broken.");
  };
  const broken = { send: fail, cancel: fail, close: fail, isBusy: fail, listLoaded: fail };
  let opened = 0;
  const rig = await puppetHost(undefined, { conversation: () => (opened++ === 0 ? {} : broken) });
  const wire = await rig.connect();
  const turn = await rig.begin(wire, (await rig.open(wire)).chat);
  const message = userMessage("Hello");

  await wire.dispatch((await rig.open(wire)).chat, {
    type: "chat/pendingMessageSet",
    kind: "queued",
    id: "m",
    message,
  });

  expect((await wire.action(({ type }) => type === "chat/error")).part.error.message).toBe("The adapter is broken.");
  turn.end();
  expect(await wire.action(({ type }) => type === "chat/turnComplete")).toMatchObject({ turnId: turn.turnId });
});
