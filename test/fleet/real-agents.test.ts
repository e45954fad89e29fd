// Each real agent gives work to one on another machine, and takes work from one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { profiles } from "../support/agents/index.ts";
import { unique } from "../support/conformance.ts";
import { TestFleet } from "../support/fleet/fleet.ts";
import { script } from "../support/model/index.ts";
import { Rig } from "../support/rig.ts";

const rigs = new Map<string, Rig>();
let fleet: TestFleet;

beforeAll(async () => {
  const start = async (name: string) => rigs.set(name, await Rig.start()).get(name)!.host;
  fleet = await TestFleet.start({ machines: ["a", "b"], start });
  for (const agent of profiles) await rigs.get("b")!.modelsOf(agent);
}, 300_000);

afterAll(async () => {
  await fleet?.close();
  for (const { model } of rigs.values()) await model.close();
});

for (const [index, giver] of profiles.entries()) {
  const taker = profiles[(index + 1) % profiles.length]!;

  test(`${giver.id} delegates to ${taker.id} on another machine, and merges its change`, async () => {
    const [here, there] = [rigs.get("a")!, rigs.get("b")!];
    const [file, answer] = [unique("file"), unique("answer")];
    const prompt = script(taker.command(`echo ${answer} > ${file}`), { say: answer });
    const chat = await here.open(giver, { folder: fleet.a.project });

    const input = { machine: "b", provider: taker.id, model: taker.models[0].id, prompt, wait: true };
    const created = await here.call(chat, "create_session", input);
    expect(created).toMatchObject({ ok: true, json: { results: [{ outcome: "completed", text: answer }] } });
    expect(there.model.requestsFor(prompt)[0]).toMatchObject({ model: taker.models[0].wire });

    const merged = await here.call(chat, "merge_session", { session: created.json.results[0].chat });
    expect(merged).toMatchObject({ ok: true });
    expect(readFileSync(join(fleet.a.project, file), "utf8")).toBe(`${answer}\n`);
  });
}
