// A task's limits hold over all its machines, whether or not they can reach each other.
import { expect, test, vi } from "vitest";
import { TERMS, WORK } from "../../src/fleet/errands/letters.ts";
import { impostorIn } from "../support/fleet/impostor.ts";
import { PAIR, scriptedFleet, spawnOn } from "../support/fleet/scripted-fleet.ts";

test("a cut-off child pauses when its share is spent, goes on when it is topped up, and stops at the cap", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [chat, parent] = await a.begin("Lead", { terms: { limits: { tokens: 1000 } } });
  const child = await spawnOn(b, parent, "Work");
  parent.end();

  b.link.cut();
  await b.sees(["b"]);
  child.spend(600, 0.1);
  await vi.waitUntil(() => child.isOver, 30_000);
  expect(JSON.stringify((await b.chat(child.link)).state.turns)).toContain(
    "used its share of the task's limit on tokens",
  );
  expect(await a.task(chat.uri)).toMatchObject({ state: "active", quiet: false, spending: { tokens: 0 } });

  b.link.mend();
  const resumed = await b.turn("");
  resumed.spend(399, 0.1);
  await a.taskWhen(chat.uri, ({ spending }) => spending.tokens === 999);
  const last = resumed.isOver ? await b.turn("") : resumed;
  last.spend(1, 0.1);
  const paused = await a.quiet(chat.uri);
  expect(paused).toMatchObject({ state: "paused", limitReached: { limit: "tokens" }, spending: { tokens: 1000 } });
  expect(a.notices()).toEqual([]);

  expect((await a.run(["extend", paused.id])).code).toBe(0);
  (await b.turn("")).end("All done");
  (await a.turn("> All done")).end();
  expect(await a.quiet(chat.uri)).toMatchObject({ state: "active", limits: { tokens: 2000 } });
});

test("a cap on cost counts all machines, and keeps out an agent that reports none", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [chat, parent] = await a.begin("Lead", { terms: { limits: { costUsd: 1 } } });
  const unmetered = { prompt: "Free", machine: "b", provider: "beta", worktree: false, wait: true };
  expect(JSON.stringify(await parent.attempt("create_session", unmetered))).toContain("reports no cost");
  const child = await spawnOn(b, parent, "Work");
  parent.spend(1, 0.25);
  parent.end();
  child.spend(1, 0.75);
  expect(await a.quiet(chat.uri)).toMatchObject({
    state: "paused",
    limitReached: { limit: "costUsd" },
    spending: { costUsd: 1 },
  });
  await vi.waitUntil(() => child.isOver, 30_000);
});

test("a person sees a shared task as its home does, and can stop their machine's part while the home is away", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [chat, parent] = await a.begin("Lead");
  const child = await spawnOn(b, parent, "Work");
  const { id } = await a.task(chat.uri);
  parent.spend(5, 0.1);
  await b.taskWhen(id, ({ spending }) => spending.tokens === 5);

  b.link.cut();
  await b.sees(["b"]);
  await expect(b.task(id)).rejects.toThrow("a is unreachable");
  await b.client.request("x-hostler/stopTask", { target: id });
  await vi.waitUntil(() => child.isOver, 30_000);
  b.link.mend();
  expect(await a.quiet(id)).toMatchObject({ state: "stopped" });
});

test("a remote child can use every message and creation of the task, and no more", async () => {
  const { a, b, c } = await scriptedFleet();
  const [chat, parent] = await a.begin("Lead", { terms: { limits: { messages: 12, created: 4 } } });
  const child = await spawnOn(b, parent, "Work");
  await spawnOn(c, parent, "Hold a share");
  const reply = () => child.attempt("send_message", { session: chat.uri, message: "News" });

  b.link.cut();
  await b.sees(["b"]);
  let sent = 0;
  const sending = (async () => {
    while ((await reply()).ok) sent++;
  })();
  const there = await b.chat(child.link);
  await vi.waitUntil(() => JSON.stringify(there.state).includes("used its share"), 30_000);
  expect(sent).toBeGreaterThan(0);
  expect(sent).toBeLessThan(12);
  b.link.mend();
  await sending;
  expect(sent).toBe(12);

  const task = await a.taskWhen(chat.uri, ({ limitReached }) => limitReached?.limit === "messages");
  const create = () => child.attempt("create_session", { prompt: "Help", worktree: false });
  const created = await Promise.all([create(), create(), create()]);
  expect(created.filter(({ ok }) => ok)).toHaveLength(2);
  await a.client.request("x-hostler/extendTask", { target: task.id, limits: { messages: 13 } });
  await a.delivered();
  expect([(await reply()).ok, (await reply()).ok]).toEqual([true, false]);
});

test("one slot goes round the machines, and time runs out on each", async () => {
  let running = 0;
  let most = 0;
  const { a, b, c } = await scriptedFleet({
    async play(turn) {
      if (!turn.text.includes("Job")) return;
      most = Math.max(most, ++running);
      await turn.call("get_current_session", {});
      running--;
      turn.end("Done");
    },
  });
  const [, parent] = await a.begin("Lead", { terms: { limits: { running: 1 } } });
  const chats: string[] = [];
  for (const machine of ["b", "c", "a", "b", "c"]) {
    chats.push((await parent.call("create_session", { prompt: "Job", machine, worktree: false })).link);
  }
  expect(most).toBe(0);
  const { data } = await parent.call("wait_for", { chats });
  expect(data.results.map(({ text }: any) => text)).toEqual(Array(5).fill("Done"));
  expect([most, b.turns.length, c.turns.length]).toEqual([1, 2, 2]);

  const [chat, timed] = await a.begin("Hurry");
  const child = await spawnOn(b, timed, "Dawdle");
  timed.end();
  await a.client.request("x-hostler/extendTask", { target: chat.uri, limits: { seconds: 0.001 } });
  expect(await a.quiet(chat.uri)).toMatchObject({ state: "paused", limitReached: { limit: "seconds" } });
  await vi.waitUntil(() => child.isOver, 30_000);
});

test("a machine that took work and then lost its data is not offered a share over and over", async () => {
  const fleet = await scriptedFleet(PAIR);
  const { a, b } = fleet;
  const [chat, parent] = await a.begin("Lead");
  const child = await spawnOn(b, parent, "Work");
  const { mail, delivered } = await impostorIn(fleet);
  const refuse = vi.fn(() => {
    throw new Error("No such task.");
  });
  mail.on(WORK, { receive() {} });
  mail.on(TERMS, { receive: refuse });
  await parent.call("send_message", { session: child.link, message: "More" });
  async function exchangeLetters() {
    await a.delivered();
    await delivered();
    await a.delivered();
  }
  await exchangeLetters();

  refuse.mockClear();
  await a.client.request("x-hostler/extendTask", { target: (await a.task(chat.uri)).id, limits: { messages: 900 } });
  await exchangeLetters();
  expect(refuse).toHaveBeenCalledOnce();
});
