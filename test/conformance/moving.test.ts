// A chat that moves between turns.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { allText, script } from "../support/model/index.ts";

onEveryAgent((test) => {
  test("moves to a worktree after its turn, and works there with its history", async ({ agent, rig }) => {
    const chat = await rig.open(agent);
    const [source, remembered] = [chat.folder, unique("remembered")];
    await chat.send(script({ say: remembered }));

    expect((await rig.call(chat, "isolate_session")).ok).toBe(true);
    await chat.answered("You asked to move");
    const prompt = script(agent.command("touch moved.txt"), { say: "Done." });
    await chat.send(prompt);

    expect([chat.folder, source].map((folder) => existsSync(join(folder, "moved.txt")))).toEqual([true, false]);
    expect(allText(await rig.model.started(prompt))).toContain(remembered);
  });
});
