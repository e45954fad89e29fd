// The letters of delegation gain another machine no more than is offered.
import { randomUUID } from "node:crypto";
import pino from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { Carrier } from "../../src/fleet/carrier/carrier.ts";
import { newSessionCard } from "../../src/fleet/cards.ts";
import { WORK } from "../../src/fleet/errands/letters.ts";
import { systemClock as clock } from "../../src/host/clock.ts";
import { Ledger } from "../../src/host/ledger/ledger.ts";
import { Database } from "../../src/store/database.ts";
import { openStore } from "../../src/store/store.ts";
import { PAIR, scriptedFleet, spawnOn } from "../support/fleet/scripted-fleet.ts";

const GRANTED = { level: "ask", terms: { grantLevel: "full" } } as const;

test("a letter that comes back, but was never sent, removes no session and reaches no chat", async () => {
  const { a, b, server } = await scriptedFleet(PAIR);
  const [chat, turn] = await a.begin("Private");
  const { id: task, limits } = await a.task(chat.uri);
  await b.client.request("x-hostler/leaveFleet");
  const parts = {
    store: openStore(new Database(":memory:")),
    clock,
    log: pino({ level: "silent" }),
    audience: { send() {} },
  };
  const carrier = new Carrier(
    { ...parts, ledger: new Ledger(parts) },
    { url: server.url, machine: "b", credsFile: server.credsOf("b") },
    { ownKeys: () => [], ownValue() {}, changed() {} },
  );
  onTestFinished(() => carrier.close());
  await carrier.connect();

  const id = chat.uri.split("/").at(-1);
  const session = { uri: chat.session.uri, agent: "alpha", cwd: "/", title: "", level: "ask", isolation: "folder" };
  const place = { ...session, project: "/" };
  const body = WORK.body.parse({
    id: randomUUID(),
    giver: newSessionCard({ ...session, chat: chat.uri, place, now: new Date().toISOString() }),
    from: id,
    turnId: "turn",
    to: id,
    create: session,
    kind: "queued",
    text: "",
    notify: true,
    path: [id, id],
    ceiling: "ask",
    terms: { task, home: "a", root: id, round: 0, orders: { state: "active", limits, allowDelegation: false } },
  });
  carrier.mail.post("a", { name: "returned" }, { kind: WORK.name, body, reason: "No." });
  await vi.waitUntil(() => parts.store.letters.count("a") === 0, 30_000);

  expect((await a.chat(chat.uri)).state.queuedMessages).toBeUndefined();
  expect(turn.isOver).toBe(false);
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
