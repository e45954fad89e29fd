import { describe, expect, test } from "vitest";
import { outcomes, scriptedHost } from "../support/host/scripted-host.ts";

const phases = (task) => task.chats.map(({ phase }) => phase);

describe("a task's timeline", () => {
  test("tells who messaged whom and what came back, across a restart", async () => {
    const host = await scriptedHost();
    const [chat, lead] = await host.begin("Plan it");
    const worker = await host.spawn(lead, "Build it");
    await chat.queue("Hurry", "steering");
    await chat.feed.until(({ steeringMessage }) => lead.steers.length > 0 && !steeringMessage);
    await lead.call("send_message", { session: worker.link, message: "x".repeat(5000) });
    const { id, chats } = await host.task(chat.uri);
    const timeline = async () =>
      (await host.client.request("x-hostler/timeline", { target: id })).events.map((event) => [
        event.kind,
        event.sender.chat ?? event.sender.kind,
        event.chat,
        event.text.slice(0, 12),
        event.phase,
      ]);
    const [top, child] = chats.map((member) => member.chat);
    expect((await timeline()).at(-1)).toEqual(["queued", top, child, "x".repeat(12), undefined]);

    const waiting = lead.call("wait_for", { chats: [worker.link] });
    worker.end("Built");
    (await host.turn("xxxx")).fail("No disk");
    await waiting;
    lead.end("All done");
    await host.quiet(id);
    await host.restart();

    expect(await timeline()).toEqual([
      ["message", "person", top, "Plan it", undefined],
      ["message", top, child, "Build it", undefined],
      ["steer", "person", top, "Hurry", undefined],
      ["ending", top, child, "Built", "completed"],
      ["message", top, child, "x".repeat(12), undefined],
      ["ending", top, child, "No disk", "failed"],
      ["ending", "person", top, "All done", "completed"],
    ]);
  });

  test("a session lists its tasks, and an earlier one keeps the phases that it ended in", async () => {
    const host = await scriptedHost();
    const [chat, lead] = await host.begin("First\nand more");
    const worker = await host.spawn(lead, "Help", { notify: false });
    worker.end("Helped");
    lead.fail("Broke");
    const first = await host.quiet(chat.uri);
    await chat.start("Second");

    const { tasks } = await host.client.request("x-hostler/tasks", { target: chat.uri });
    expect(tasks).toMatchObject([
      { title: "Second", chats: 1 },
      { id: first.id, title: "First", chats: 2 },
    ]);
    expect((await host.client.request("x-hostler/tasks", { target: worker.link })).tasks).toEqual([tasks[1]]);
    expect(phases(await host.task(first.id))).toEqual(["failed", "completed"]);
  });
});

describe("a person who stops a branch", () => {
  test("stops all below it and nothing else, and its parent is told", async () => {
    const host = await scriptedHost();
    const [chat, lead] = await host.begin("Lead");
    const manager = await host.spawn(lead, "Manage");
    await host.spawn(manager, "Dig");
    await host.spawn(lead, "Paint");
    lead.end();

    const task = await host.client.request("x-hostler/stopTask", { target: chat.uri, branch: manager.link });

    expect(task.state).toBe("active");
    expect(phases(task).slice(1)).toEqual(["cancelled", "cancelled", "running"]);
    expect((await host.turn("[Notice from Hostler")).text).toMatch(/"Manage".* was cancelled/);
    expect(host.notices()).toHaveLength(1);
  });

  test("ends a wait as cancelled, though the chat had ended its own turn well", async () => {
    const host = await scriptedHost();
    const [chat, lead] = await host.begin("Lead");
    const manager = await host.spawn(lead, "Manage");
    await host.spawn(manager, "Dig");
    manager.end("I have asked for help");
    const waiting = lead.call("wait_for", { chats: [manager.link] });
    await host.taskWhen(chat.uri, (task) => phases(task).join() === "waiting,waiting,running");

    await host.client.request("x-hostler/stopTask", { target: chat.uri, branch: manager.link });

    expect(outcomes(await waiting)).toEqual(["cancelled"]);
    await (await host.chat(manager.link)).start("Do it yourself");
    (await host.turn("Do it yourself")).end("Done");
    expect(outcomes(await lead.call("wait_for", { chats: [manager.link] }))).toEqual(["completed"]);
  });

  test("is refused a chat of another task", async () => {
    const host = await scriptedHost();
    const [[one], [other, turn]] = [await host.begin("One"), await host.begin("Other")];

    const stopping = host.client.request("x-hostler/stopTask", { target: one.uri, branch: other.uri });

    await expect(stopping).rejects.toThrow("no part in this task");
    expect(turn.isOver).toBe(false);
  });
});
