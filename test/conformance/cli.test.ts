// The whole way from the command line: an edit, a child on another agent, and its answer.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Meta, replyText } from "../../src/client/index.ts";
import { profiles } from "../support/agents/index.ts";
import { onEveryAgent } from "../support/conformance.ts";
import { newPrompt, script } from "../support/model/index.ts";

onEveryAgent((test) => {
  test("runs from the command line, edits once approved, and hears from its child", async ({ agent, rig }) => {
    // Claude and Codex are each other's child.
    const childAgent = profiles[profiles[1] === agent ? 2 : 1]!;
    const folder = rig.host.sandbox.project();
    const path = join(folder, "notes.txt");
    const answer = script({ say: "The child has answered." });
    const childPrompt = script(
      (request) => {
        const session = /agent-host-session:\/\/[\w/?=-]+/.exec(newPrompt(request))?.[0];
        return { tool: "send_message", input: { session, message: answer } };
      },
      { say: "Sent." },
    );
    const prompt = script(
      agent.write(path, "Edited.\n"),
      { tool: "create_session", input: { provider: childAgent.id, prompt: childPrompt, notify: false } },
      { say: "Handed over." },
    );

    const run = rig.host.spawn(["run", "--agent", agent.id, "--model", agent.models[0].id, prompt], { cwd: folder });
    onTestFinished(() => void run.child.kill());
    const [, target] = await run.printed(/hostler approve ([\w:/-]+)/);
    expect(existsSync(path)).toBe(false);
    expect(await rig.host.run(["approve", target!])).toMatchObject({ code: 0 });
    await run.printed(/hostler approve.*hostler approve/s);
    expect(readFileSync(path, "utf8")).toBe("Edited.\n");
    expect(await rig.host.run(["approve", target!])).toMatchObject({ code: 0 });

    expect(await run.finished).toMatchObject({ code: 0, stdout: expect.stringContaining("Handed over.") });
    const turn = await (await rig.host.chat(target!)).answered(answer);
    expect(turn.message._meta?.[Meta.sender]).toMatchObject({ kind: "chat", agent: childAgent.id });
    expect(replyText(turn)).toBe("The child has answered.");
    expect(run.stdout).toContain("The child has answered.");
  });
});
