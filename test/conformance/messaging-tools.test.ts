// send_message, from both ends.
import { expect } from "vitest";
import { Meta, replyText } from "../../src/client/index.ts";
import { partner } from "../support/agents/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import type { TestChat } from "../support/host/index.ts";
import { allText, newPrompt, script } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

/** Starts a turn that lasts until the returned function is called. */
async function occupy(rig: Rig, chat: TestChat) {
  const gate = unique("gate");
  const turnId = await chat.start(script({ hold: gate }, { tool: "get_current_session" }, { say: "Carried on." }));
  await rig.model.held(gate);
  return () => {
    rig.model.release(gate);
    return chat.ended(turnId);
  };
}

function send(rig: Rig, from: TestChat, to: TestChat, input: object) {
  return rig.call(from, "send_message", { session: to.session.uri, notify: false, ...input });
}

onEveryAgent((test) => {
  test("starts a turn in another session, after one confirmation", async ({ rig, chat }) => {
    await chat.setLevel("ask");
    const target = await rig.open(partner, { folder: chat.folder, level: "ask" });
    const message = script({ say: "Received." });

    const result = await send(rig, chat, target, { message });

    expect(result).toMatchObject({ asked: [{ toolName: "send_message" }], json: { action: "started" } });
    expect(replyText(await target.answered(message))).toBe("Received.");
  });

  test("is told who sent a message", async ({ rig, chat }) => {
    const sender = await rig.open(partner, { folder: chat.folder });
    const { openLink } = (await rig.call(sender, "get_current_session")).json;
    const message = script();

    await send(rig, sender, chat, { message });

    expect((await chat.answered(message)).message).toMatchObject({
      origin: { kind: "agent" },
      _meta: { [Meta.sender]: { kind: "chat", chat: sender.uri, agent: partner.id } },
    });
    expect(newPrompt(await rig.model.started(message))).toContain(openLink);
  });

  test("queues for a busy chat, and replaces or cancels what it queued", async ({ rig, chat }) => {
    await chat.setLevel("full");
    const target = await rig.open(partner, { folder: chat.folder });
    const finish = await occupy(rig, target);
    const [original, cancelled, replacement, last] = [
      script(),
      script(),
      script({ say: "New." }),
      script({ say: "Last." }),
    ];
    const queued = [];
    for (const message of [original, cancelled, last]) queued.push((await send(rig, chat, target, { message })).json);
    expect(queued).toMatchObject(Array(3).fill({ action: "queued", revision: 1 }));
    const change = (operation: string, { messageId }: any, expectedRevision: number, message?: string) =>
      send(rig, chat, target, { operation, messageId, expectedRevision, message });

    expect((await change("replace", queued[0], 1, replacement)).json).toMatchObject({
      action: "replaced",
      revision: 2,
    });
    expect((await change("cancel", queued[0], 1)).text).toContain("revisionConflict");
    expect((await change("cancel", queued[1], 1)).json).toMatchObject({ action: "cancelled" });
    expect((await change("cancel", { messageId: "no-such-message" }, 1)).text).toContain("messageNotFound");
    const messageId = await target.queue("From the person.");
    expect((await change("cancel", { messageId }, 1)).text).toContain("messageNotOwned");
    const context = await rig.call(chat, "get_session_context", { session: target.uri });
    expect(context.json.messagesSentByMe).toHaveLength(2);

    await finish();
    await target.answered("From the person.");
    expect(target.state.turns.map(replyText)).toEqual(["Carried on.", "New.", "Last.", "ok"]);
    expect(allText(await rig.model.started(last))).not.toMatch(new RegExp(`${original}|${cancelled}`));
    expect((await change("cancel", queued[2], 1)).json).toMatchObject({ action: "notCancelled" });
  });

  test("steers a busy chat, and cannot steer an idle one", async ({ rig, chat }) => {
    await chat.setLevel("full");
    const target = await rig.open(partner, { folder: chat.folder });
    const message = script({ say: "Changed course." });
    expect((await send(rig, chat, target, { message, delivery: "steer" })).text).toContain("cannotSteer");
    const finish = await occupy(rig, target);

    const result = await send(rig, chat, target, { message, delivery: "steer" });
    await target.feed.until(({ steeringMessage }) => !steeringMessage);

    expect(result.json).toMatchObject({ action: "steered" });
    expect(replyText(await finish())).toContain("Changed course.");
    expect(target.state.turns).toHaveLength(1);
  });

  test("calls host tools in parallel", async ({ rig, chat }) => {
    await chat.setLevel("full");
    const targets = await Promise.all([1, 2, 3].map(() => rig.open(partner, { folder: chat.folder })));
    const messages = targets.map((_, index) => script({ say: `Number ${index}.` }));
    const tools = targets.map(({ uri }, index) => ({
      tool: "send_message",
      input: { session: uri, message: messages[index], notify: false },
    }));

    await chat.send(script({ tools }));

    const turns = await Promise.all(targets.map((target, index) => target.answered(messages[index]!)));
    expect(turns.map(replyText)).toEqual(["Number 0.", "Number 1.", "Number 2."]);
  });
});
