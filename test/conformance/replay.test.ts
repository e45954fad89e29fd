// One conversation, replayed strictly from a fixture. `npm run record` writes the fixtures; see docs/testing.md.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { replyText } from "../../src/client/index.ts";
import type { Profile } from "../support/agents/index.ts";
import { onEveryAgent } from "../support/conformance.ts";
import { hostForTest, Sandbox, toolCalls, writeFile } from "../support/host/index.ts";
import { script, startModel } from "../support/model/index.ts";
import type { Fixture, Places } from "../support/recording/fixture.ts";
import { startRecorder } from "../support/recording/recorder.ts";
import { startReplayer } from "../support/recording/replayer.ts";
import { setUpAgents } from "../support/rig.ts";

/** The words are for a real model. The scripts, which a fixture leaves out, are for the scripted one. */
async function converse(agent: Profile, modelUrl: string, sandbox: Sandbox, folder: string) {
  const host = await hostForTest(setUpAgents([agent], modelUrl, sandbox));
  const chat = await host.openChat({ agent: agent.id, model: agent.models[0].id, folder, level: "read-only" });
  const rename = script({ think: "A title.", tool: "rename_chat", input: { title: "Tides" } }, { say: "Renamed." });
  const path = join(folder, "tides.txt");
  const read = script(agent.read(path), { say: "High water is at noon." });

  const first = await chat.send(`Rename this chat to Tides with your rename_chat tool. ${rename}`);
  const second = await chat.send(`Read ${path} and say when high water is. ${read}`);

  expect(toolCalls(first)).toContainEqual(expect.objectContaining({ toolName: "rename_chat", success: true }));
  expect(chat.session.state.title).toBe("Tides");
  expect(replyText(second)).toContain("noon");
}

async function record(file: string, places: Places, run: (modelUrl: string) => Promise<void>) {
  const { RECORD_URL: url, RECORD_KEY: key, RECORD_MODEL: model } = process.env;
  const scripted = await startModel();
  const recorder = await startRecorder(url ? { url, key, model } : { url: scripted.url }, places);
  onTestFinished(async () => void (await Promise.all([recorder.close(), scripted.close()])));

  await run(recorder.url);

  const fixture: Fixture = { source: url ? new URL(url).hostname : "scripted", exchanges: recorder.exchanges };
  writeFile(file, `${JSON.stringify(fixture, null, 2)}\n`);
}

async function replay(file: string, places: Places, run: (modelUrl: string) => Promise<void>) {
  const fixture: Fixture = JSON.parse(readFileSync(file, "utf8"));
  const replayer = await startReplayer(fixture.exchanges, places);
  onTestFinished(() => replayer.close());

  await replayer.strictly(() => run(replayer.url));
}

onEveryAgent((test) => {
  test("repeats a recorded conversation, request for request", async ({ agent }) => {
    const sandbox = new Sandbox();
    const project = sandbox.project({ "tides.txt": "High water: noon\n" });
    const file = join(import.meta.dirname, "../fixtures/recordings", `${agent.id}.json`);
    const play = inject("isRecording") ? record : replay;

    await play(file, { project, sandbox: sandbox.root }, (modelUrl) => converse(agent, modelUrl, sandbox, project));
  });
});
