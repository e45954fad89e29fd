// Results come back: waits, notices and cancel_work.
import { describe, expect, test } from "vitest";
import { Meta, replyText } from "../../src/client/index.ts";
import { outcomes, scriptedHost } from "../support/host/scripted-host.ts";

describe("a wait", () => {
  test("returns all three outcomes, one with no report and one failed, and afterwards returns at once", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const children = [
      await host.spawn(parent, "Job 1"),
      await host.spawn(parent, "Job 2"),
      await host.spawn(parent, "Job 3"),
    ];
    const chats = children.map(({ link }) => link);

    const waiting = parent.call("wait_for", { chats });
    children[0].end("All green");
    children[1].end();
    children[2].fail("No credits");

    const { data } = await waiting;
    expect(data.results).toMatchObject([
      { chat: chats[0], outcome: "completed", text: "All green" },
      { chat: chats[1], outcome: "completed", text: "" },
      { chat: chats[2], outcome: "failed", error: "No credits" },
    ]);
    expect((await parent.call("wait_for", { chats })).data).toEqual(data);
    parent.end();
    await host.quiet(chat.uri);
    expect(host.notices()).toEqual([]);
  });

  test("for any returns with the first, and the other's notice still comes", async () => {
    const host = await scriptedHost();
    const [, parent] = await host.begin("Coordinate");
    const [slow, quick] = [await host.spawn(parent, "Slow job"), await host.spawn(parent, "Quick job")];

    const waiting = parent.call("wait_for", { chats: [slow.link, quick.link], mode: "any" });
    quick.end("Quick result");
    expect(outcomes(await waiting)).toEqual(["running", "completed"]);

    parent.end();
    slow.end("Slow result");
    expect((await host.turn("Slow result")).text).not.toContain("Quick result");
  });

  test("that times out leaves the work running", async () => {
    const host = await scriptedHost();
    const [, parent] = await host.begin("Coordinate");

    const { data } = await parent.call("create_chat", { prompt: "Long job", wait: true, timeoutSeconds: 0.01 });

    expect(data).toMatchObject({ reason: "timeout", results: [{ outcome: "running" }] });
    parent.end();
    (await host.turn("Long job")).end("Late result");
    await host.turn("Late result");
  });

  test("lasts until the child's own children have finished, and no notice repeats it", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const waiting = parent.call("create_session", { prompt: "Middle job", wait: true });
    const child = await host.turn("Middle job");
    const grandchild = await host.spawn(child, "Bottom job");
    child.end("Handed on");
    grandchild.end("Bottom result");
    (await host.turn("Bottom result")).end("Middle result");

    expect((await waiting).data.results).toMatchObject([{ outcome: "completed", text: "Middle result" }]);
    parent.end();
    await host.quiet(chat.uri);
    expect(host.prompts("Middle result")).toEqual([]);
  });

  test("is not repeated by a notice when a cancelled child finishes only through its own child", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Middle job");
    const grandchild = await host.spawn(child, "Bottom job");
    const waiting = parent.call("wait_for", { chats: [child.link] });
    await (await host.chat(child.link)).cancel();
    grandchild.end();

    expect(outcomes(await waiting)).toEqual(["cancelled"]);
    parent.end();
    await host.quiet(chat.uri);
    expect(host.notices()).toEqual([]);
  });

  test("returns early for a message, once", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job");

    const waiting = parent.call("wait_for", { chats: [child.link] });
    await child.call("send_message", { session: chat.uri, message: "Which branch?" });
    expect((await waiting).data.reason).toBe("message");

    const again = parent.call("wait_for", { chats: [child.link] });
    child.end();
    expect((await again).data.reason).toBe("finished");
  });

  test("that would close a circle is refused, and its message is not sent", async () => {
    const host = await scriptedHost();
    const [a, first] = await host.begin("First");
    const [b, second] = await host.begin("Second");
    const [c, third] = await host.begin("Third");
    void first.attempt("wait_for", { chats: [b.uri] });
    void second.attempt("wait_for", { chats: [c.uri] });
    await host.taskWhen(b.uri, ({ chats }) => chats[0].phase === "waiting");

    const refusal = { ok: false, text: expect.stringContaining("circle of waits") };
    expect(await third.attempt("wait_for", { chats: [a.uri] })).toMatchObject(refusal);
    expect(await third.attempt("send_message", { session: a.uri, message: "Hello", wait: true })).toMatchObject(
      refusal,
    );
    expect((await host.task(c.uri)).used.messages).toBe(0);
  });

  test("for work in a chat that the person has stopped says so, and the notice follows once they resume it", async () => {
    const host = await scriptedHost();
    const [other] = await host.begin("Something else");
    await other.cancel();
    const [, sender] = await host.begin("Ask it");

    const answer = await sender.call("send_message", { session: other.uri, message: "Review this", wait: true });
    expect(outcomes(answer)).toEqual(["needsPerson"]);

    sender.end();
    await host.client.request("x-hostler/resumeInbox", { target: other.uri });
    (await host.turn("Review this")).end("Looks fine");
    await host.turn("Looks fine");
  });

  test("reports the work that ran, not a later message that its sender took back", async () => {
    const host = await scriptedHost();
    const [, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job");
    const { data } = await parent.call("send_message", { session: child.link, message: "Afterthought" });
    await parent.call("send_message", { session: child.link, operation: "cancel", messageId: data.messageId });
    child.end("Result");

    const { data: report } = await parent.call("wait_for", { chats: [child.link] });
    expect(report.results).toMatchObject([{ outcome: "completed", text: "Result" }]);
  });
});

describe("a notice", () => {
  test("comes again, all the way up, when the person resumes a turn whose failure was reported", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const middle = await host.spawn(parent, "Middle job");
    const [bottom, unheard] = [
      await host.spawn(middle, "Bottom job"),
      await host.spawn(middle, "Silent job", { notify: false }),
    ];
    const resume = async ({ link, text }) => {
      const child = await host.chat(link);
      await child.dispatch({ type: "chat/turnResume", turnId: child.state.turns.at(-1).id });
      return host.turn(text);
    };
    parent.end();
    unheard.fail("No credits");
    bottom.fail("No credits");
    await middle.call("wait_for", { chats: [bottom.link] });
    middle.end("It did not work");
    (await host.turn("It did not work")).end();
    await host.quiet(chat.uri);

    (await resume(unheard)).end("Silent result");
    await host.quiet(chat.uri);
    expect(host.notices()).toHaveLength(1);
    (await resume(bottom)).end("Bottom result");

    (await host.turn("Bottom result")).end("Now it works");
    (await host.turn("Now it works")).end();
    await host.quiet(chat.uri);
    expect(host.notices()).toHaveLength(3);
  });

  test("waits for the parent's turn to end, and those that pile up arrive as one turn", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    (await host.spawn(parent, "Job 1")).end("Result 1");
    (await host.spawn(parent, "Job 2")).fail("No credits");
    await chat.feed.until(({ queuedMessages }) => queuedMessages?.length === 2);
    expect(parent).toMatchObject({ isOver: false, steers: [] });

    parent.end();
    const told = await host.turn("Result 1");
    told.end();
    await host.quiet(chat.uri);
    expect(told.text).toMatch(/has finished[^]*> Result 1[^]*has failed[^]*No credits/);
    expect(host.notices()).toHaveLength(1);
  });

  test("says that a child needs a person, and another says when it has finished", async () => {
    const host = await scriptedHost();
    const [, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job", { permissionLevel: "ask" });
    await parent.call("send_message", { session: child.link, message: "One more thing" });
    parent.end();

    const asking = child.requestCommand("make");
    const told = await host.turn("needs the user");
    told.end();
    expect(told.text.match(/needs the user/g)).toHaveLength(1);
    await (await host.chat(child.link)).approve();
    await asking;
    child.end();
    (await host.turn("One more thing")).end("Built");
    await host.turn("Built");
  });

  test("of a need is withdrawn if the person answers before the parent has read it", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job", { permissionLevel: "ask" });
    void child.requestCommand("make");
    await chat.feed.until(({ queuedMessages }) => queuedMessages?.length);

    await (await host.chat(child.link)).approve();

    await chat.feed.until(({ queuedMessages }) => !queuedMessages);
    void child.requestCommand("make install");
    parent.end();
    await host.turn("needs the user");
  });

  test("follows a message, but not a reply or work sent with notify: false", async () => {
    const host = await scriptedHost();
    const reviewer = await host.openChat({ agent: "beta" });
    const [chat, author] = await host.begin("Get a review");
    (await host.spawn(author, "Take over", { notify: false })).end("Taken over");
    await author.call("send_message", { session: reviewer.uri, message: "Review this" });
    author.end();

    const review = await host.turn("Review this");
    await review.call("send_message", { session: chat.uri, message: "One remark" });
    (await host.turn("One remark")).end("Noted");
    review.end("Approved");
    (await host.turn("Approved")).end();

    await host.quiet(chat.uri);
    expect(host.notices()).toEqual([expect.stringContaining("Approved")]);
  });

  test("for several messages tells of the last, and of a failure on an earlier one", async () => {
    const host = await scriptedHost();
    const [, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Step 1");
    await parent.call("send_message", { session: child.link, message: "Go on to step 2" });
    parent.end();

    child.fail("No credits");
    (await host.turn("step 2")).end("Second result");

    expect((await host.turn("Second result")).text).toContain("1 of its earlier turns on this work failed");
  });

  test("comes to every chat of two rings of work, one of which waits for the other", async () => {
    const host = await scriptedHost({ play: (turn) => turn.text.includes("[Notice") && turn.end() });
    const [[a, first], [x, left], [y, right]] = [
      await host.begin("Outer"),
      await host.begin("Left"),
      await host.begin("Right"),
    ];
    await left.call("send_message", { session: y.uri, message: "Inner link 1" });
    await right.call("send_message", { session: x.uri, message: "Inner link 2" });
    const second = await host.spawn(first, "Second");
    const third = await host.spawn(second, "Third");
    await third.call("send_message", { session: a.uri, message: "Outer link" });
    await first.call("send_message", { session: x.uri, message: "Across" });
    const tasks = await Promise.all([a, x, y].map(({ uri }) => host.task(uri)));

    for (const turn of [first, second, third, left, right]) turn.end();
    for (const text of ["Outer link", "Inner link 1", "Inner link 2", "Across"]) (await host.turn(text)).end();

    await Promise.all(tasks.map(({ id }) => host.quiet(id)));
    expect(
      host
        .notices()
        .join()
        .match(/has finished/g),
    ).toHaveLength(6);
  });

  test("tells of a child that was deleted, and deleting a parent keeps and lists its children", async () => {
    const host = await scriptedHost();
    const [, top] = await host.begin("Coordinate");
    const middle = await host.spawn(top, "Middle job");
    const bottom = await host.spawn(middle, "Bottom job");
    const [, cleaner] = await host.begin("Clean up");
    top.end();

    const { text } = await cleaner.call("delete_session", { session: middle.link });

    expect(text).toContain(`Its children are kept: ${bottom.link}`);
    await host.turn("was deleted");
    bottom.end("Still here");
    expect(replyText(await (await host.chat(bottom.link)).answered("Bottom job"))).toBe("Still here");
  });
});

describe("stopping", () => {
  test("a person's cancel holds the inbox until they send again, and then it runs in order", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job");
    await chat.cancel();
    child.end("Result");

    await host.quiet(chat.uri);
    expect(host.notices()).toEqual([]);
    await chat.queue("Go on");
    const told = await host.turn("Result");
    expect(host.prompts("Go on")).toEqual([]);
    told.end();
    await host.turn("Go on");
  });

  test("cancel_work stops a descendant and what it started, with no notice, and nothing else", async () => {
    const host = await scriptedHost();
    const [chat, parent] = await host.begin("Coordinate");
    const [child, sibling] = [await host.spawn(parent, "Middle job"), await host.spawn(parent, "Other job")];
    const grandchild = await host.spawn(child, "Bottom job");
    await child.call("send_message", { session: sibling.link, message: "Queued for the sibling" });
    for (const target of [chat.uri, sibling.link]) {
      expect((await child.attempt("cancel_work", { chat: target })).text).toContain("does not descend");
    }

    const { data } = await parent.call("cancel_work", { chat: child.link });

    expect(data.cancelled).toEqual([child.link, grandchild.link]);
    parent.end();
    sibling.end("Other result");
    (await host.turn("Other result")).end();
    const { chats } = await host.quiet(chat.uri);
    expect(chats.map(({ phase }) => phase)).toEqual(["completed", "cancelled", "completed", "cancelled"]);
    expect(host.notices()).toHaveLength(1);
    expect(host.prompts("Queued for the sibling")).toEqual([]);
  });

  test("cancel_work leaves a task that the person began in the descendant, whose notices still come", async () => {
    const host = await scriptedHost();
    const [, parent] = await host.begin("Coordinate");
    const child = await host.spawn(parent, "Job");
    child.end();
    await (await host.chat(child.link)).queue("My own errand");
    const errand = await host.turn("My own errand");
    const helper = await host.spawn(errand, "Help with it");

    expect((await parent.call("cancel_work", { chat: child.link })).data.count).toBe(0);

    errand.end();
    helper.end("Helped");
    await host.turn("Helped");
  });

  test("stopping the tree cancels its turns and drops its messages, and leaves other tasks alone", async () => {
    const host = await scriptedHost();
    const [other, bystander] = await host.begin("Something else");
    const [chat, parent] = await host.begin("Coordinate");
    await host.spawn(parent, "Job");
    await parent.call("send_message", { session: other.uri, message: "Queued work" });

    const { state, quiet } = await host.client.request("x-hostler/stopTask", { target: chat.uri });

    expect({ state, quiet }).toEqual({ state: "stopped", quiet: true });
    bystander.end();
    expect((await other.answered("Something else")).state).toBe("complete");
    await other.idle();
    expect(other.state.turns).toHaveLength(1);
    expect(host.notices()).toEqual([]);
  });
});

test("parent, cause and usage travel in _meta", async () => {
  const host = await scriptedHost();
  const [chat, parent] = await host.begin("Coordinate");
  const child = await host.spawn(parent, "Job");
  child.spend(100, 0.25);
  child.end();

  const { id: task } = await host.task(chat.uri);
  const seen = await host.chat(child.link);
  const { message, usage } = await seen.answered("Job");
  expect(seen.session.state._meta).toMatchObject({
    [Meta.parent]: { chat: chat.uri, task, depth: 1 },
    [Meta.spending]: { tokens: 100, costUsd: 0.25, costUnknown: false },
  });
  const path = [chat.uri, seen.uri].map((uri) => uri.split("/").at(-1));
  expect(message._meta).toMatchObject({ [Meta.sender]: { chat: chat.uri }, [Meta.cause]: { task, path } });
  expect(usage._meta).toEqual({ [Meta.costUsd]: 0.25 });
});
