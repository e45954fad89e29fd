// What a person can do while a turn runs.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { replyText } from "../../src/client/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { allText, script } from "../support/model/index.ts";

onEveryAgent((test) => {
  test("queues, reorders and removes messages", async ({ rig, chat }) => {
    const gate = unique("gate");
    const [first, removed, last] = [script({ say: "first" }), script(), script({ say: "last" })];
    await chat.start(script({ hold: gate }, { say: "running" }));
    await rig.model.held(gate);

    const ids = [await chat.queue(last), await chat.queue(removed), await chat.queue(first)];
    await chat.dispatch({ type: "chat/pendingMessageRemoved", kind: "queued", id: ids[1]! });
    await chat.dispatch({ type: "chat/queuedMessagesReordered", order: [ids[2]!, ids[0]!] });
    rig.model.release(gate);
    await chat.answered(last);

    expect(chat.state.turns.slice(-3).map(replyText)).toEqual(["running", "first", "last"]);
    expect(allText(await rig.model.started(first))).not.toContain(last);
    expect(allText(await rig.model.started(last))).not.toContain(removed);
  });

  test("steers the running turn", async ({ agent, rig, chat, instead }) => {
    const gate = unique("gate");
    const steering = script({ say: "Changed course." });
    const turnId = await chat.start(script({ hold: gate }, { tool: "get_current_session" }, { say: "Carried on." }));
    await rig.model.held(gate);

    await chat.queue(steering, "steering");
    if (agent.native.steer) await chat.feed.until(({ steeringMessage }) => !steeringMessage);
    rig.model.release(gate);
    const turn = await chat.ended(turnId);

    if (agent.native.steer) {
      expect(replyText(turn)).toContain("Changed course.");
      expect(chat.state.turns.at(-1)!.id).toBe(turnId);
    } else {
      instead("host");
      expect(replyText(turn)).toBe("Carried on.");
      expect(replyText(await chat.answered(steering))).toBe("Changed course.");
    }
    expect(rig.model.requestsFor(steering)).toHaveLength(1);
  });

  test("cancels a reply, keeps its text, and goes on with the next message", async ({ chat }) => {
    await chat.start(script({ say: "So far, so good. ", hold: unique("never") }));
    await chat.feed.until(({ activeTurn }) => activeTurn && replyText(activeTurn));

    const cancelled = await chat.cancel();

    expect(cancelled.state).toBe("cancelled");
    expect(replyText(cancelled)).toContain("So far");
    expect(replyText(await chat.send(script({ say: "Next." })))).toBe("Next.");
  });

  test("cancels a running command, and spares one in the background", async ({ agent, rig, chat }) => {
    const [marker, server] = [unique("started"), unique("server")];
    const named = (name: string) => rig.host.sandbox.processes().filter(({ command }) => command.includes(name));
    await chat.send(script(agent.background?.(`sh -c 'sleep 600; echo ${server}'`) ?? [], { say: "Serving." }));
    await expect.poll(() => Boolean(chat.state.backgroundWork?.length)).toBe(Boolean(agent.background));
    await chat.start(script(agent.command(`touch ${marker}; sleep 600; echo ${marker}`)));
    await expect.poll(() => existsSync(join(chat.folder, marker))).toBe(true);

    expect((await chat.cancel()).state).toBe("cancelled");

    await expect.poll(() => named(marker)).toEqual([]);
    const gate = unique("gate");
    await chat.start(script(agent.subagent?.(script({ hold: gate })) ?? { hold: gate }));
    await rig.model.held(gate);
    await chat.cancel();
    expect(replyText(await chat.send(script({ say: "Next." })))).toBe("Next.");
    await expect.poll(() => named(server).length > 0).toBe(Boolean(agent.background));
  });

  test("holds the queue after a cancel until the person resumes it", async ({ rig, chat }) => {
    const [gate, queued] = [unique("gate"), script({ say: "Queued." })];
    await chat.start(script({ hold: gate }));
    await rig.model.held(gate);
    await chat.queue(queued);

    await chat.cancel();
    await chat.client.request("ping");
    expect(chat.state.activeTurn).toBeUndefined();
    expect(chat.state.queuedMessages).toMatchObject([{ message: { text: queued } }]);

    await chat.client.request("x-hostler/resumeInbox", { target: chat.uri });
    expect(replyText(await chat.answered(queued))).toBe("Queued.");
  });

  test("runs a repeated turn once, and rejects a second one meanwhile", async ({ rig, chat }) => {
    const gate = unique("gate");
    const prompt = script({ hold: gate });
    const turnId = await chat.start(prompt);
    const { startedAt, message } = chat.state.activeTurn!;

    await chat.dispatch({ type: "chat/turnStarted", turnId, startedAt, message });
    await expect(chat.start("Me too.")).rejects.toThrow(/running|in progress/);
    rig.model.release(gate);
    await chat.ended(turnId);

    const next = script();
    await chat.send(next);
    expect(allText(await rig.model.started(next)).split(prompt)).toHaveLength(2);
  });
});
