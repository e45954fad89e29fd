// Nothing is lost or doubled, and order is kept, also when the host is killed.
import { describe, expect, test } from "vitest";
import { Meta, replyText, turnError, turnsOf } from "../../src/client/index.ts";
import { TestChat } from "../support/host/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";

describe("after kill -9", () => {
  test("twice, the child is interrupted with its output so far, and its waiting parent has one notice", async () => {
    const host = await scriptedHost({ killable: true });
    const [{ uri }, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job");
    void parent.attempt("wait_for", { chats: [child.link] });
    child.say("Half done");
    await host.taskWhen(uri, ({ chats }) => chats[0].phase === "waiting");
    await (await host.chat(child.link)).feed.until(({ activeTurn }) => replyText(activeTurn!));

    await host.restart();
    expect((await host.turn("was interrupted")).text).toContain("> Half done");
    await host.restart();

    await host.quiet(uri);
    const [cutOff, ...others] = (await host.chat(child.link)).state.turns;
    expect([turnError(cutOff)?.errorType, replyText(cutOff), others]).toEqual(["interrupted", "Half done", []]);
    const senders = turnsOf((await host.chat(uri)).state).map(({ message }) => message._meta[Meta.sender].kind);
    expect(senders).toEqual(["person", "host"]);
    expect(host.turns).toHaveLength(3);
  });

  test.each([
    ["request id", { requestId: "once" }, undefined],
    ["call id", {}, "call-1"],
  ])("a message that was stored but not answered is not sent again for the same %s", async (_, retry, callId) => {
    const host = await scriptedHost({ killable: true });
    const [target] = await host.begin("Keep busy");
    const [{ uri }, sender] = await host.begin("Send it");
    const input = { session: target.uri, message: "The message", wait: true, ...retry };
    void sender.attempt("send_message", input, callId);
    const [stored] = await target.feed.until(({ queuedMessages }) => queuedMessages);

    await host.restart();
    await (await host.chat(uri)).start("Try again");
    const retrying = await host.turn("Try again");
    const repeat = retrying.call("send_message", input, callId);
    (await host.turn("The message")).end("Got it");

    expect((await repeat).data).toMatchObject({ messageId: stored.id, results: [{ text: "Got it" }] });
    expect(turnsOf((await host.chat(target.uri)).state)).toHaveLength(2);
    expect(host.prompts("The message")).toHaveLength(1);
  });

  test("queued work goes on by itself, and the parent hears of each child once, in one turn", async () => {
    const host = await scriptedHost({ killable: true });
    const [chat, parent] = await host.begin("Coordinate", { terms: { limits: { running: 3 } } });
    (await host.spawn(parent, "Job 1")).end("Result 1");
    await host.spawn(parent, "Job 2");
    await host.spawn(parent, "Job 3", { provider: "beta" });
    await parent.call("create_session", { prompt: "Job 4" });

    await host.restart();
    const told = await host.turn("Result 1");
    told.end();
    (await host.turn("Job 4")).end("Result 4");
    (await host.turn("Result 4")).end();

    await host.quiet(chat.uri);
    expect(told.text.match(/Job \d/g)!.sort()).toEqual(["Job 1", "Job 2", "Job 3"]);
    expect(host.notices()).toHaveLength(2);
  });

  test("a held inbox is still held", async () => {
    const host = await scriptedHost({ killable: true });
    const [chat] = await host.begin("Work");
    await chat.queue("Next");
    await chat.cancel();

    await host.restart();

    expect((await host.chat(chat.uri)).state).toMatchObject({ queuedMessages: [{ message: { text: "Next" } }] });
  });
});

test("messages from the CLI, a second client and an agent wait for a turn in a tool, then run in order", async () => {
  const host = await scriptedHost();
  const [chat, busy] = await host.begin("Keep busy", { level: "ask" });
  const held = busy.requestCommand("make");
  const [, agent] = await host.begin("Send it");
  const client = await host.connect("editor");

  expect((await host.run(["send", chat.uri, "From the CLI"])).code).toBe(0);
  await (await TestChat.attach(client, chat.uri)).queue("From the editor");
  await agent.call("send_message", { session: chat.uri, message: "From an agent" });
  client.close();
  await chat.approve();
  expect(await held).toEqual({ allowed: true });
  busy.end();
  for (const text of ["From the CLI", "From the editor", "From an agent"]) (await host.turn(text)).end();

  await chat.answered("From an agent");
  expect(chat.state.turns.map(({ state, message }) => [state, message._meta[Meta.sender]])).toMatchObject([
    ["complete", { kind: "person" }],
    ["complete", { kind: "person", client: expect.stringContaining("hostler") }],
    ["complete", { kind: "person", client: "editor" }],
    ["complete", { kind: "chat", title: "Send it" }],
  ]);
  expect(host.prompts("From an agent")[0]).toContain('not from the user: the alpha chat "Send it"');
});

test("parallel calls with one request id create one child", async () => {
  const host = await scriptedHost();
  const [chat, parent] = await host.begin("Coordinate");
  const create = () => parent.call("create_session", { prompt: "Job", requestId: "once" });

  const [first, second] = await Promise.all([create(), create()]);

  expect(second).toEqual(first);
  expect((await host.task(chat.uri)).used.created).toBe(1);
});

describe("steers", () => {
  test("that the agent cannot take run next, in the order in which they were sent", async () => {
    const host = await scriptedHost();
    const [chat, busy] = await host.begin("Keep busy", { agent: "beta" });
    await chat.queue("Queued");
    for (const text of ["Steer 1", "Steer 2", "Steer 3"]) await chat.queue(text, "steering");

    busy.end();

    for (const text of ["Steer 1", "Steer 2", "Steer 3", "Queued"]) {
      const turn = await host.turn("");
      expect(turn.text).toBe(text);
      turn.end();
    }
  });

  test("that come faster than the agent takes them all reach the turn, in order", async () => {
    const host = await scriptedHost();
    const [chat, busy] = await host.begin("Keep busy");
    const [, sender] = await host.begin("Send them");
    const messages = ["Steer 1", "Steer 2", "Steer 3"];

    await Promise.all(
      messages.map((message) => sender.call("send_message", { session: chat.uri, message, delivery: "steer" })),
    );

    await expect.poll(() => busy.steers.map((text) => text.slice(-7))).toEqual(messages);
  });

  test("that are in doubt when the host stops are kept as an interrupted turn", async () => {
    const host = await scriptedHost();
    const [chat, busy] = await host.begin("Keep busy");
    busy.takeSteer = () => new Promise(() => {});
    await chat.queue("In doubt", "steering");
    busy.end();
    await chat.answered("Keep busy");

    await host.restart();

    const turn = await (await host.chat(chat.uri)).answered("In doubt");
    expect(turnError(turn)?.errorType).toBe("interrupted");
    expect(host.prompts("In doubt")).toEqual([]);
  });

  test("that are on their way when the work is cancelled do not come back as a turn", async () => {
    const host = await scriptedHost();
    const [, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job");
    child.takeSteer = () => new Promise(() => {});
    await parent.call("send_message", { session: child.link, message: "Also this", delivery: "steer" });

    await parent.call("cancel_work", { chat: child.link });

    expect((await host.chat(child.link)).state.steeringMessage).toBeUndefined();
  });
});
