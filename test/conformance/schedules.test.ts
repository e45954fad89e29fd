// With nobody attending, a schedule has another agent review a change, and a webhook hears the findings.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { profiles } from "../support/agents/index.ts";
import { onEveryAgent, unique } from "../support/conformance.ts";
import { script } from "../support/model/index.ts";
import { webhook } from "../support/webhook.ts";

onEveryAgent((test) => {
  test("runs a schedule that gets another agent's review, and notifies a webhook", async ({ agent, rig }) => {
    const reviewer = profiles[(profiles.indexOf(agent) + 1) % profiles.length];
    const { host } = rig;
    const hook = await webhook();
    const settings = JSON.parse(readFileSync(join(host.sandbox.data, "config.jsonc"), "utf8"));
    host.sandbox.writeSettings({ ...settings, notifications: { hook: { url: hook.url } } });
    const [name, finding] = [unique("review"), unique("finding")];
    const folder = host.sandbox.project();
    writeFileSync(join(folder, "notes.txt"), finding);
    // Each script ends by quoting its tool's result, so the file's text has to pass through both agents.
    const review = script({ tool: "get_changes", input: { scope: "branch", diff: true } });
    const prompt = script({ tool: "create_session", input: { provider: reviewer.id, prompt: review, wait: true } });
    const when = ["--name", name, "--cron", "0 0 1 1 *"];
    const who = ["--agent", agent.id, "--model", agent.models[0].id, "--permissions", "read-only"];

    const added = await host.run(["schedule", "add", ...when, ...who, "--allow-delegation", prompt], { cwd: folder });
    expect(added).toMatchObject({ code: 0 });
    expect(await host.run(["schedule", "run", name])).toMatchObject({ code: 0 });

    const { body } = await hook.post(0);
    expect(body).toMatchObject({ event: "finished", title: `Finished: ${name}`, agent: agent.id, folder });
    expect(body.message).toContain(finding);
    const { chats } = await host.client.request("x-hostler/task", { target: body.task });
    expect(chats).toMatchObject([{ agent: agent.id }, { agent: reviewer.id }]);
  });
});
