// What is left of a conversation when the host dies.
import { expect } from "vitest";
import { isResumable, replyText, turnError } from "../../src/client/index.ts";
import { onEveryAgent, rigForTest, unique } from "../support/conformance.ts";
import { script } from "../support/model/index.ts";

onEveryAgent((test) => {
  test("survives kill -9 in mid-reply, and leaves no process behind", async ({ agent }) => {
    const rig = await rigForTest({ agents: [agent] });
    const before = await rig.open(agent, { model: agent.models[1].id });
    const firstWords = unique("first");
    await before.send(script({ say: firstWords }));
    await before.start(script({ stream: 40, hold: "never" }));
    await before.feed.until(({ activeTurn }) => activeTurn && replyText(activeTurn).includes("w20 "));

    await rig.host.kill();
    await rig.host.noProcessesLeft();
    await rig.host.restart();

    const chat = await rig.host.chat(before.uri);
    const interrupted = chat.state.turns.at(-1)!;
    expect(replyText(interrupted)).toContain(replyText(before.state.activeTurn!));
    expect(turnError(interrupted)?.errorType).toBe("interrupted");
    expect(isResumable(interrupted)).toBe(true);

    const prompt = script({ tool: "get_current_session" }, { say: "Going on." });
    const turn = await chat.send(prompt);
    expect(chat.state.turns.map(replyText)).toEqual([firstWords, replyText(interrupted), "Going on."]);
    expect(turn.usage).toMatchObject({ inputTokens: 200, outputTokens: 20 });
    const { model, messages } = await rig.model.started(prompt);
    expect(model).toBe(agent.models[1].wire);
    expect(messages).toContainEqual(expect.objectContaining({ role: "assistant", text: firstWords }));
    expect(rig.model.resultsFor(prompt)[0]!.text).toContain(chat.session.uri);
  });
});
