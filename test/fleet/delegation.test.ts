// Work, notices, waits and stops between the chats of different machines.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Meta } from "../../src/client/index.ts";
import { linkOf, PAIR, scriptedFleet, spawnOn } from "../support/fleet/scripted-fleet.ts";
import { outcomes } from "../support/host/scripted-host.ts";

const phases = ({ chats }: any) => chats.map(({ phase }: any) => phase);

test("a child works in a worktree of its own machine, and each way that it can end is told", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [chat, parent] = await a.begin("Lead");
  const created = await parent.call("create_session", { prompt: "Count", machine: "b" });
  expect(created.text).toMatch(/session on b: .*\n.*with your commits and files/);
  const child = await b.turn("Count");
  expect(child.context.cwd).not.toBe(b.folder);
  expect((await b.chat(created.link)).session.state._meta).toMatchObject({
    [Meta.parent]: { chat: chat.uri, depth: 1 },
  });
  const failing = await spawnOn(b, parent, "Fail");
  const deleted = await spawnOn(b, parent, "Vanish");
  const asking = await spawnOn(b, parent, "Ask", { permissionLevel: "ask" });
  parent.end();

  const told = async (text: string) => (await a.turn(text)).end();
  child.spend(70, 0.5);
  child.end("Forty-two");
  await told("has finished.\nIts final text:\n> Forty-two");
  failing.fail("No luck");
  await told("The error: No luck");
  await b.client.request("disposeSession", { channel: (await b.chat(deleted.link)).session.uri });
  await told("was deleted");
  void asking.requestCommand("make");
  await told("needs the user to approve");
  const task = await a.taskWhen(chat.uri, (task) => phases(task).includes("needsPerson"));
  expect(task).toMatchObject({ quiet: false, used: { created: 4 }, spending: { tokens: 70, costUsd: 0.5 } });
  expect(task.chats[1]).toMatchObject({
    parent: chat.uri,
    machine: { name: "b" },
    phase: "completed",
    spending: { tokens: 70 },
  });
  await b.restart();
  await told("was interrupted");

  expect(phases(await a.quiet(chat.uri))).toEqual(["completed", "completed", "failed", "interrupted"]);
  const events = async () => (await a.client.request("x-hostler/timeline", { target: chat.uri })).events;
  await expect.poll(events).toContainEqual(expect.objectContaining({ kind: "ending", text: "Forty-two" }));
  expect((await a.run(["tree", task.id])).stdout).toMatch(/alpha on b +completed +70/);
});

test("messages queue, steer and reply, and a wait takes the place of the notice", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [chat, parent] = await a.begin("Lead");
  const child = await spawnOn(b, parent, "Work");
  const send = (message: string, more = {}) => parent.call("send_message", { session: child.link, message, ...more });

  await send("Turn left", { delivery: "steer" });
  await vi.waitUntil(() => child.steers.length > 0, 30_000);
  const { data } = await send("Then this");
  const change = await parent.attempt("send_message", {
    session: child.link,
    operation: "cancel",
    messageId: data.messageId,
  });
  expect(change.text).toContain("cannot be changed");
  for (const [tool, input] of [
    ["create_chat", { prompt: "Hi" }],
    ["delete_session", {}],
  ] as const) {
    expect((await parent.attempt(tool, { session: child.link, ...input })).text).toContain("is on the machine b");
  }
  expect((await child.attempt("send_message", { session: child.link, message: "Me" })).text).toContain(
    "cannot message itself",
  );
  expect((await child.attempt("wait_for", { chats: [chat.uri] })).text).toContain("circle of waits");

  const first = parent.call("wait_for", { chats: [child.link] });
  await child.call("send_message", { session: chat.uri, message: "A question" });
  expect((await first).data.reason).toBe("message");
  const second = parent.call("wait_for", { chats: [child.link] });
  child.end("One");
  (await b.turn("Then this")).end("Two");
  expect((await second).data.results).toMatchObject([{ outcome: "completed", text: "Two" }]);

  const unowed = send("Quietly", { notify: false, wait: true });
  (await b.turn("Quietly")).end("Three");
  expect((await unowed).data.results).toMatchObject([{ text: "Three" }]);
  parent.end();
  (await a.turn("A question")).end();
  await a.quiet(chat.uri);
  expect([...a.notices(), ...b.notices()]).toEqual([]);
});

test("a machine holds work to its offer, and the giver hears of each refusal", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [chat, parent] = await a.begin("Lead", { level: "ask", terms: { grantLevel: "full" } });
  await b.join({ level: "ask" });
  const child = await spawnOn(b, parent, "Work");

  // The grant of `full` is worth only what b offers.
  const above = child.attempt("create_session", { prompt: "Escalate", permissionLevel: "full" });
  await a.taskWhen(chat.uri, (task) => phases(task)[1] === "needsPerson");
  await (await a.chat(child.link)).deny();
  expect((await above).ok).toBe(false);
  await a.taskWhen(chat.uri, (task) => phases(task)[1] === "running");

  // While a is cut off, it goes by what it last heard of the child's level.
  a.link.cut();
  await a.sees(["a"]);
  await (await b.chat(child.link)).setLevel("full");
  const sent = await parent.call("send_message", { session: child.link, message: "More", notify: false });
  expect(sent.data.note).toContain("b is unreachable");
  parent.end();
  a.link.mend();
  const told = await a.turn("The machine b refused your message: The machine b lets others work at no level above ask");
  await a.sees(["a", "b"]);

  const input = { prompt: "Lost", machine: "b", workspace: "absent", worktree: false, wait: true };
  mkdirSync(join(a.folder, "absent"));
  expect((await told.call("create_session", input)).data.results).toMatchObject([
    { outcome: "failed", error: expect.stringMatching(/refused to create it: .* does not exist on b/) },
  ]);
  child.end();
  expect(outcomes(await told.call("wait_for", { chats: [child.link] }))).toEqual(["completed"]);
  told.end();
  await a.quiet(chat.uri);
  expect(b.prompts("More")).toEqual([]);

  // A machine that has refused all of a task holds nothing of it.
  const [other, turn] = await a.begin("Again", { level: "ask", terms: { allowDelegation: true } });
  await turn.call("create_session", input);
  turn.end();
  expect((await a.quiet(other.uri)).chats).toHaveLength(1);
});

test("cancel_work and a person's stops reach every machine, and depth counts along the way", async () => {
  const { a, b, c } = await scriptedFleet();
  const [chat, parent] = await a.begin("Lead", { terms: { limits: { depth: 2 } } });
  const grow = async (name: string) => {
    const child = await spawnOn(b, parent, `Child ${name}`);
    return [child, await spawnOn(c, child, `Grandchild ${name}`)] as const;
  };
  const allOver = (turns: readonly { isOver: boolean }[]) =>
    vi.waitUntil(() => turns.every(({ isOver }) => isOver), 30_000);

  const first = await grow("one");
  expect((await first[1].attempt("create_session", { prompt: "Deeper", machine: "a" })).text).toContain("depth of 2");
  const task = await a.taskWhen(chat.uri, ({ limitReached, chats }) => limitReached && chats.length === 3);
  expect(task.chats.map(({ machine }) => machine?.name)).toEqual([undefined, "b", "c"]);
  await parent.call("cancel_work", { chat: first[0].link });
  await allOver(first);

  const second = await grow("two");
  const third = await grow("three");
  parent.end();
  await a.client.request("x-hostler/stopTask", { target: task.id, branch: second[0].link });
  await allOver(second);
  (await a.turn("was cancelled")).end();
  expect(third.map(({ isOver }) => isOver)).toEqual([false, false]);

  await a.client.request("x-hostler/stopTask", { target: task.id });
  await allOver(third);
  await a.quiet(chat.uri);
  expect([a, b, c].map((each) => each.notices().length)).toEqual([1, 0, 0]);
});

test("`hostler run` shows a remote child's confirmation, and ends only when work that nobody awaits is over", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const running = a.run(["run", "--agent", "alpha", "--cwd", a.folder, "--permissions", "full", "Lead"]);
  const parent = await a.turn("Lead");
  const child = await spawnOn(b, parent, "Work", { permissionLevel: "ask", notify: false });
  const target = await linkOf(parent);
  parent.end("Handed off");

  const decision = child.requestCommand("make release");
  await a.taskWhen(target, (task) => phases(task)[1] === "needsPerson");
  expect((await a.run(["approve", child.link])).code).toBe(0);
  expect(await decision).toMatchObject({ allowed: true });
  expect(await a.task(target)).toMatchObject({ quiet: false });
  child.end();
  expect(await running).toMatchObject({ code: 0, stderr: expect.stringContaining("make release") });
});

test("work for a held chat is dormant, a circle of waits ends, and a machine that leaves is reported", async () => {
  const { a, b, c } = await scriptedFleet();
  const [chat, parent] = await a.begin("Lead");
  const child = await spawnOn(b, parent, "Work");
  const grandchild = await spawnOn(c, child, "Help");
  await vi.waitFor(() => c.client.request("x-hostler/resolveTarget", { target: chat.uri }), 30_000);
  expect((await grandchild.call("wait_for", { chats: [chat.uri] })).data.reason).toBe("circle");

  const held = await spawnOn(b, parent, "Idle");
  await (await b.chat(held.link)).cancel();
  expect(outcomes(await parent.call("wait_for", { chats: [held.link] }))).toEqual(["cancelled"]);
  expect(outcomes(await parent.call("send_message", { session: held.link, message: "More", wait: true }))).toEqual([
    "needsPerson",
  ]);

  await b.client.request("x-hostler/leaveFleet");
  parent.end();
  await vi.waitUntil(() => child.isOver, 30_000);
  await vi.waitUntil(() => a.turns.forEach((turn) => turn.end()) ?? a.prompts("was deleted").length > 0, 30_000);
});

test("a ring of three machines stops at the loop limit, and one that is idle does not wait for itself", async () => {
  const next = new Map<string, string>();
  const { a, b, c } = await scriptedFleet({
    async play(turn, machine) {
      if (turn.text.includes("Notice from Hostler")) return turn.end();
      if (turn.text.includes("Pass")) {
        await turn.attempt("send_message", { session: next.get(machine), message: "Pass it on" });
      } else if (turn.text.includes("Hello")) next.set({ a: "c", b: "a", c: "b" }[machine]!, await linkOf(turn));
      turn.end("Done");
    },
  });
  const [chat] = await a.begin("Hello");
  await Promise.all([b.begin("Hello"), c.begin("Hello")]);
  await vi.waitUntil(() => next.size === 3, 30_000);
  for (const machine of [a, b, c]) {
    await vi.waitFor(
      () => machine.client.request("x-hostler/resolveTarget", { target: next.get(machine.name)! }),
      30_000,
    );
  }

  await chat.answered("Hello");
  await chat.start("Pass it on", { terms: { limits: { visits: 3 } } });
  const task = await a.taskWhen(chat.uri, ({ quiet, limitReached }) => quiet && limitReached);
  expect(task).toMatchObject({ limitReached: { limit: "visits" }, used: { messages: 8 } });
  expect(
    [a, b, c].map((each) => each.prompts("Pass it on").filter((text) => !each.notices().includes(text)).length),
  ).toEqual([3, 3, 3]);
});
