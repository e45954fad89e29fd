// Loops end: limits on delegation, and caps on tokens, cost and time.
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS, Meta, turnError, turnsOf, userMessage } from "../../src/client/index.ts";
import { outcomes, scriptedHost } from "../support/host/scripted-host.ts";

describe("limits", () => {
  test("a ring of three stops at the limit with its path, the person is told once, and all go idle", async () => {
    const refusals: string[] = [];
    const host = await scriptedHost({
      async play(turn) {
        const { text: self } = await turn.call("get_current_session", {});
        const own = ring.findIndex(({ session }) => self.includes(session.uri));
        const { ok, text } = await turn.attempt("send_message", {
          session: ring[(own + 1) % 3].uri,
          message: "Pass it on",
        });
        if (!ok) refusals.push(text);
        turn.end();
      },
    });
    const ring = await Promise.all([host.openChat(), host.openChat(), host.openChat()]);

    await ring[0].start("Pass it on");

    const { used, limitReached, chats } = await host.quiet(ring[0].uri);
    expect(used.messages).toBe(3 * DEFAULT_LIMITS.visits - 1);
    expect(refusals[0]).toMatch(/12 of 12 visits.* Path: … → .* → .*hostler extend/);
    expect(limitReached.limit).toBe("visits");
    expect(chats.map(({ phase }) => phase)).toEqual(["completed", "completed", "completed"]);
    await Promise.all(ring.map((chat) => chat.idle()));
    const parts = ring.flatMap(({ state }) => state.turns).flatMap(({ responseParts }) => responseParts);
    expect(parts.filter(({ kind }) => kind === "systemNotification")).toHaveLength(1);
    expect(ring[0].session.state._meta[Meta.limit]).toEqual(limitReached);
  });

  test("sessions that each create a child stop at three descendants, also after a restart", async () => {
    const host = await scriptedHost({ killable: true });
    let [chat, turn] = await host.begin("Create a child");
    for (let depth = 1; depth <= 3; depth++) turn = await host.spawn(turn, "Create a child");
    const refusal = /a depth of 3, and this chat is at depth 3/;
    expect((await turn.attempt("create_session", { prompt: "Create a child" })).text).toMatch(refusal);

    await host.restart();
    await (await host.chat(turn.link)).start("Try again");

    expect((await (await host.turn("Try again")).attempt("create_chat", { prompt: "Again" })).text).toMatch(refusal);
    expect((await host.task(chat.uri)).chats).toHaveLength(4);
  });

  test("a tree that has used up its messages takes nothing from another, and can be extended", async () => {
    const host = await scriptedHost({ settings: { limits: { messages: 1 } } });
    const [spent, chatty] = await host.begin("Chatter");
    const listener = await host.spawn(chatty, "Listen");
    const chatter = () => chatty.attempt("send_message", { session: listener.link, message: "More" });
    await chatter();
    const { id } = await host.task(spent.uri);
    expect((await chatter()).text).toMatch(`This task has reached its limit: its agents have sent 1 of 1 messages`);
    expect((await chatter()).text).toContain(`hostler extend ${id.slice(0, 8)}`);

    const [other, parent] = await host.begin("Coordinate");
    await (await host.spawn(parent, "Job")).call("send_message", { session: other.uri, message: "First report" });
    parent.end();
    await host.turn("First report");

    await host.client.request("x-hostler/extendTask", { target: id });
    expect([(await chatter()).ok, (await chatter()).ok]).toEqual([true, false]);
  });

  test("a restart resets no count", async () => {
    const host = await scriptedHost({ killable: true });
    const [chat, parent] = await host.begin("Coordinate", { terms: { limits: { created: 1 } } });
    parent.spend(70, 0.5);
    await host.spawn(parent, "Job");

    await host.restart();

    const told = await host.turn("was interrupted");
    expect((await told.attempt("create_chat", { prompt: "Another" })).text).toContain("created 1 of 1");
    expect((await host.task(chat.uri)).spending).toMatchObject({ tokens: 70, costUsd: 0.5 });
  });

  test("turns past the limit on running ones are queued, and a waiting parent holds no slot", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate", { terms: { limits: { running: 1 } } });
    const chats = [];
    for (const prompt of ["Job 1", "Job 2"]) chats.push((await parent.call("create_chat", { prompt })).link);
    const phases = async () => (await host.task(chat.uri)).chats.map(({ phase }) => phase);
    expect(await phases()).toEqual(["running", "queued", "queued"]);

    const waiting = parent.call("wait_for", { chats });
    const first = await host.turn("Job 1");
    expect(await phases()).toEqual(["waiting", "running", "queued"]);
    first.end();
    (await host.turn("Job 2")).end();
    expect(outcomes(await waiting)).toEqual(["completed", "completed"]);
  });

  test("a child's first notice adds no visit, and a later one past the limit is held until it is extended", async () => {
    const host = await scriptedHost();
    let [chat, parent] = await host.begin("Coordinate", { terms: { limits: { visits: 1 } } });
    let child;
    for (const step of [1, 2, 3]) {
      child = await host.spawn(parent, `Job ${step}`);
      parent.end();
      child.end(`Result ${step}`);
      parent = await host.turn(`Result ${step}`);
    }
    await parent.call("send_message", { session: child.link, message: "Once more" });
    parent.end();
    (await host.turn("Once more")).end("Later result");

    expect((await host.quiet(chat.uri)).limitReached.limit).toBe("visits");
    expect(host.prompts("Later result")).toEqual([]);
    await host.client.request("x-hostler/extendTask", { target: chat.uri });
    await host.turn("Later result");
  });

  test("a giver whose notice is being held hears if the chat is deleted meanwhile", async () => {
    const host = await scriptedHost();
    const other = await host.openChat();
    const [chat, sender] = await host.begin("Ask it", { terms: { limits: { visits: 1 } } });
    await sender.call("send_message", { session: other.uri, message: "Review this" });
    sender.end();
    (await host.turn("Review this")).end();
    await host.quiet(chat.uri);

    await other.disposeSession();

    await host.turn("was deleted");
  });

  test("stopping one task leaves another's limit shown on their session", async () => {
    const host = await scriptedHost();
    const [chat, first] = await host.begin("First", { terms: { limits: { created: 0 } } });
    await first.attempt("create_chat", { prompt: "Job" });
    first.end();
    await chat.queue("Second");
    await host.turn("Second");

    await host.client.request("x-hostler/stopTask", { target: chat.uri });

    expect((await host.chat(chat.uri)).session.state._meta[Meta.limit].limit).toBe("created");
  });
});

describe("caps", () => {
  test.each([
    [{ tokens: 100 }, "used 120 of 100 tokens"],
    [{ costUsd: 1 }, "cost $1.2 of $1"],
  ])("%o covers the whole tree, and extending it resumes the turns that it cut off", async (limits, usage) => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate", { terms: { limits } });
    const child = await host.spawn(parent, "Job");
    child.say("Half done");
    parent.spend(60, 0.6);
    parent.end();
    child.spend(60, 0.6);

    const paused = await host.quiet(chat.uri);
    expect(paused).toMatchObject({ state: "paused", limitReached: { message: expect.stringContaining(usage) } });
    expect(host.notices()).toEqual([]);

    await host.client.request("x-hostler/extendTask", { target: chat.uri });
    (await host.turn("Go on from where you stopped")).end("All done");
    expect((await host.turn("All done")).text).toContain("has finished");
  });

  test("can be raised again once the turn that it cut off has been resumed and cancelled", async () => {
    const host = await scriptedHost();
    const [chat, turn] = await host.begin("Work", { terms: { limits: { tokens: 100 } } });
    turn.say("Half done");
    turn.spend(100, 0);
    await host.quiet(chat.uri);
    await host.client.request("x-hostler/extendTask", { target: chat.uri });
    await host.turn("Go on from where you stopped");
    await chat.cancel();

    const task = await host.client.request("x-hostler/extendTask", { target: chat.uri, limits: { tokens: 500 } });

    expect(task).toMatchObject({ limits: { tokens: 500 }, chats: [{ phase: "cancelled" }] });
  });

  test("on time cuts a turn off, which cannot be resumed, and stopping the task ends the matter", async () => {
    const host = await scriptedHost();
    const chat = await host.openChat();
    const turnId = await chat.start("Work", { terms: { limits: { seconds: 0.05 } } });

    expect(turnError(await chat.ended(turnId))).toMatchObject({ errorType: "limit" });
    await expect(chat.dispatch({ type: "chat/turnResume", turnId })).rejects.toThrow("hostler extend");
    await host.client.request("x-hostler/stopTask", { target: chat.uri });
    expect(chat.session.state._meta?.[Meta.limit]).toBeUndefined();
    await expect(host.client.request("x-hostler/extendTask", { target: chat.uri })).rejects.toThrow("was stopped");
  });

  test("is not passed by resuming a turn that failed with the task already at it", async () => {
    const host = await scriptedHost();
    const [chat, turn] = await host.begin("Work", { terms: { limits: { tokens: 100 } } });
    turn.spend(100, 0);
    turn.fail("No credits");
    const { id: turnId } = await chat.answered("Work");

    await chat.dispatch({ type: "chat/turnResume", turnId });

    expect(await host.task(chat.uri)).toMatchObject({ state: "paused", quiet: true });
    expect(turnsOf(chat.state)).toHaveLength(1);
  });

  test("that ends a turn as it sends a message does not say that the message was not sent", async () => {
    const host = await scriptedHost();
    const other = await host.openChat({ level: "ask" });
    const [chat, sender] = await host.begin("Ask it", { level: "ask" });
    sender.spend(100, 0);
    const call = sender.attempt("send_message", { session: other.uri, message: "Review this", wait: true });
    await chat.confirmation();

    await host.client.request("x-hostler/extendTask", {
      target: chat.uri,
      allowDelegation: true,
      limits: { tokens: 50 },
    });

    expect(await call).toMatchObject({ ok: true, data: { status: "queued" } });
    expect((await host.task(chat.uri)).state).toBe("paused");
  });

  test("is not passed by starting one of the task's queued messages by hand", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    parent.spend(100, 0);
    (await host.spawn(parent, "Job")).end();
    const [{ id: queuedMessageId }] = await chat.feed.until(({ queuedMessages }) => queuedMessages);
    await chat.cancel();
    await host.client.request("x-hostler/extendTask", { target: chat.uri, limits: { tokens: 50 } });

    const turn = { turnId: "by-hand", startedAt: new Date().toISOString(), message: userMessage("Now") };
    await chat.dispatch({ type: "chat/turnStarted", ...turn, queuedMessageId });

    expect(await host.task(chat.uri)).toMatchObject({ state: "paused", quiet: true });
    expect(host.notices()).toEqual([]);
  });

  test("a cost that is not reported is unknown, not zero", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job", { provider: "beta" });
    parent.spend(10, 0.5);
    child.spend(20);
    child.end();

    const { spending, chats } = await host.taskWhen(chat.uri, ({ chats }) => chats[1].phase === "completed");
    expect(spending).toEqual({ tokens: 30, costUsd: 0.5, costUnknown: true });
    expect(chats.map(({ spending }) => spending.costUnknown)).toEqual([false, true]);
  });

  test("on cost is refused wherever it would cover an agent that reports none", async () => {
    const host = await scriptedHost();
    const terms = { limits: { costUsd: 1 } };
    const unpriced = await host.openChat({ agent: "beta" });
    await expect(unpriced.start("Work", { terms })).rejects.toThrow("cannot be enforced");

    const [, capped] = await host.begin("Capped", { terms });
    expect((await capped.attempt("create_session", { prompt: "Job", provider: "beta" })).text).toContain(
      "cannot be enforced",
    );
    expect((await capped.attempt("send_message", { session: unpriced.uri, message: "Job" })).text).toContain(
      "cannot be enforced",
    );

    const [chat, free] = await host.begin("Free");
    await host.spawn(free, "Job", { provider: "beta" });
    await expect(host.client.request("x-hostler/extendTask", { target: chat.uri, ...terms })).rejects.toThrow(
      "cannot be enforced",
    );
  });
});
