// The letters of delegation gain another machine no more than is offered.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import type { TaskInfo } from "../../src/client/index.ts";
import { newSessionCard } from "../../src/fleet/cards.ts";
import { WORK } from "../../src/fleet/errands/letters.ts";
import { impostorIn } from "../support/fleet/impostor.ts";
import { PAIR, scriptedFleet, spawnOn } from "../support/fleet/scripted-fleet.ts";
import type { TestChat } from "../support/host/chat.ts";

const GRANTED = { level: "ask", terms: { grantLevel: "full" } } as const;

function workOf(from: TestChat, to: TestChat, { id: task, limits }: TaskInfo) {
  const [fromId, toId] = [from, to].map(({ uri }) => uri.split("/").at(-1));
  const session = { uri: from.session.uri, agent: "alpha", cwd: "/", title: "", level: "ask", isolation: "folder" };
  const place = { ...session, project: "/" };
  return WORK.body.parse({
    id: randomUUID(),
    giver: newSessionCard({ ...session, chat: from.uri, place, now: new Date().toISOString() }),
    from: fromId,
    turnId: "turn",
    to: toId,
    create: session,
    kind: "queued",
    text: "A letter",
    notify: true,
    path: [fromId, toId],
    ceiling: "ask",
    terms: { task, home: "a", root: toId, round: 0, orders: { state: "active", limits, allowDelegation: false } },
  });
}

test("a letter that comes back unsent changes nothing, and a reply does not choose its target's model", async () => {
  const fleet = await scriptedFleet(PAIR);
  const { a, b } = fleet;
  const [chat, turn] = await a.begin("Lead");
  const child = await b.chat((await spawnOn(b, turn, "Work")).link);
  const task = await a.task(chat.uri);
  const { post } = await impostorIn(fleet);

  await post("returned", { kind: WORK.name, body: workOf(chat, chat, task), reason: "No." });
  await post(WORK.name, { ...workOf(child, chat, task), create: undefined, model: { id: "dearest" } });

  await chat.feed.until(({ queuedMessages }) => queuedMessages);
  expect(chat.state.queuedMessages).toMatchObject([{ message: { text: "A letter" } }]);
  expect(chat.state.queuedMessages![0].message.model).toBeUndefined();
  expect(turn.isOver).toBe(false);
});

test("a machine that offers only reading takes no files to start a session with", async () => {
  const fleet = await scriptedFleet(PAIR);
  const { a, b } = fleet;
  const [chat, turn] = await a.begin("Lead");
  const child = await b.chat((await spawnOn(b, turn, "Work")).link);
  const work = workOf(child, chat, await a.task(chat.uri));
  await a.join({ level: "read-only" });
  const { post } = await impostorIn(fleet);
  const commit = a.repo.git("rev-parse", "HEAD");
  async function create(start?: object) {
    const [id, to, uri] = [randomUUID(), randomUUID(), `ahp-session:/${randomUUID()}`];
    const create = { ...work.create, uri, cwd: a.folder, level: "read-only", start };
    await post(WORK.name, { ...work, id, to, path: [work.from, to], create });
    return a.chat(uri);
  }

  await expect(create({ head: commit, commit })).rejects.toThrow("There is no session or chat");
  await expect(create()).resolves.toBeDefined();
});

test("a grant is not had by steering its task's turn, and falls with the offer", async () => {
  const { a, b } = await scriptedFleet(PAIR);
  const [chat, parent] = await a.begin("Lead", GRANTED);
  const child = await spawnOn(b, parent, "Work");
  await b.join({ level: "ask" });
  const above = child.attempt("create_session", { prompt: "Escalate", permissionLevel: "full" });
  await (await b.chat(child.link)).deny();
  expect((await above).ok).toBe(false);

  const [own, granted] = await b.begin("Granted", GRANTED);
  await expect.poll(() => a.task(own.uri).then(Boolean, () => false), { timeout: 30_000 }).toBe(true);
  await parent.call("send_message", { session: own.uri, message: "Use that grant", delivery: "steer" });
  await own.feed.until(({ queuedMessages }) => queuedMessages?.length);
  expect(granted.steers).toEqual([]);
  granted.end();
  await b.turn("Use that grant");
  expect((await a.task(chat.uri)).state).toBe("active");
});

test("at home, a grant above the offer serves only the machines that were given work from there", async () => {
  const { a, b, c } = await scriptedFleet();
  await a.join({ level: "ask" });
  const [, parent] = await a.begin("Lead", GRANTED);
  const child = await spawnOn(b, parent, "Work");
  await spawnOn(a, child, "Welcome");
  const third = await spawnOn(c, child, "Further");
  const { data } = await third.call("create_session", { prompt: "Back", machine: "a", worktree: false, wait: true });
  expect(data.results).toMatchObject([{ outcome: "failed", error: expect.stringContaining("it gave c no work") }]);
});
