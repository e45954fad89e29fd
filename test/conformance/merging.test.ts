// Real agents work side by side in worktrees, and their work is read and merged.
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { createSession } from "../../src/client/index.ts";
import { type Profile, profiles } from "../support/agents/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { TestChat } from "../support/host/index.ts";
import { checkout } from "../support/host/repository.ts";
import { script } from "../support/model/index.ts";
import type { Rig } from "../support/rig.ts";

async function inWorktree({ host: { client } }: Rig, agent: Profile, folder: string): Promise<TestChat> {
  const { session, chat } = await createSession(client, {
    provider: agent.id,
    workingDirectories: [pathToFileURL(folder).href],
    config: { isolation: "worktree", permissionLevel: "full" },
  });
  return new TestChat(client, session, chat, agent.models[0].id);
}

onEveryAgent((test) => {
  test("merges the work of two other agents, and is told of the third's conflict", async ({ agent, rig }) => {
    const repo = checkout(rig.host.sandbox, rig.host.sandbox.project({ "shared.txt": "start\n" }));
    const edits = ["echo first > shared.txt", "echo second > own.txt", "echo third > shared.txt && echo 3 > extra.txt"];
    const workers = await Promise.all(
      profiles
        .filter((other) => other !== agent)
        .map(async (other, index) => {
          const [chat, gate] = [await inWorktree(rig, other, repo.folder), unique("edited")];
          const turnId = await chat.start(script(other.command(edits[index]), { hold: gate }, { say: "Done." }));
          await rig.model.held(gate);
          return { chat, gate, turnId };
        }),
    );
    // All three have made their edit, and none has ended its turn.
    expect(repo.git("status", "--porcelain")).toBe("");
    for (const { gate } of workers) rig.model.release(gate);
    await Promise.all(workers.map(({ chat, turnId }) => chat.ended(turnId)));
    const [first, second, third] = workers.map(({ chat }) => ({ session: chat.session.uri }));

    const lead = await rig.open(agent, { folder: repo.folder, level: "edits" });
    expect((await rig.call(lead, "get_changes", { ...first, diff: true })).json.diff).toContain("-start\n+first\n");
    for (const worker of [first, second]) {
      expect(await rig.call(lead, "merge_session", worker)).toMatchObject({ ok: true, asked: [{}] });
    }
    expect([repo.git("show", "main:shared.txt"), repo.git("show", "main:own.txt")]).toEqual(["first", "second"]);

    const before = repo.fingerprint();
    const refusal = await rig.call(lead, "merge_session", third);
    expect(refusal).toMatchObject({ ok: false, asked: [], text: expect.stringContaining("main: shared.txt.") });
    expect(repo.fingerprint()).toEqual(before);
    expect(repo.git("status", "--porcelain")).toBe("");
  });
});
