// A model's owner is a machine and an agent, and what an agent sees of the other machines.
import { basename } from "node:path";
import { expect, test } from "vitest";
import { machineOf, runTask } from "../../src/client/index.ts";
import { scriptedFleet } from "../support/fleet/scripted-fleet.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

const withModels = (...ids: string[]) => ({
  ...scriptedAgent((turn) => turn.end(`Ran in ${turn.context.cwd}`)),
  probe: async () => ({ models: ids.map((id) => ({ id, name: id })) }),
});
const AGENTS = {
  a: { near: withModels("everywhere") },
  b: { far: withModels("everywhere", "only-b", "contested") },
  c: { other: withModels("contested") },
};

async function start() {
  const fleet = await scriptedFleet({ agents: AGENTS });
  const knows = async () => (await fleet.a.status()).machines.filter(({ agents }) => agents.at(-1)!.models.length > 0);
  await expect.poll(knows).toHaveLength(3);
  return fleet;
}

test("a model goes to its owner, and this host's wins a tie", async () => {
  const { a, b } = await start();
  const place = (wish: object) => a.client.request("x-hostler/place", { folder: a.folder, ...wish });

  expect(await place({ model: "everywhere" })).toBeNull();
  expect(await Promise.all([1, 2, 3].map(() => place({ model: "everywhere", machine: "any" })))).toEqual([
    null,
    null,
    null,
  ]);
  expect(await place({ model: "everywhere", machine: "b" })).toMatchObject({ provider: "far" });
  expect(await place({ provider: "other" })).toEqual({ machine: "c", provider: "other", model: "contested" });
  await expect(place({ model: "contested" })).rejects.toThrow("far on b, other on c. Name the agent or the machine.");
  await expect(runTask(a.client, "Hi", { folder: a.folder, model: "nowhere" })).rejects.toThrow("No model matches");

  const { reply } = await runTask(a.client, "Where?", { folder: a.folder, model: "only-b" });
  expect(reply).toBe(`Ran in ${b.folder}`);
  const run = await a.run(["run", "--project", basename(b.folder), "--agent", "far", "Where?"]);
  expect(run).toMatchObject({
    code: 0,
    stdout: `Ran in ${b.folder}\n`,
    stderr: expect.stringContaining("Running on b."),
  });
  expect((await a.run(["run", "--cwd", a.folder, "--machine", "a", "--model", "only-b", "Hi"])).code).toBe(1);
});

test("an agent sees the other machines' models and sessions, and is told when its child's machine leaves", async () => {
  const { a, b } = await start();
  const [, parent] = await a.begin("Delegate");
  const { models } = (await parent.call("list_models", { provider: "far" })).data;
  expect(models).toContainEqual({ machine: "b", provider: "far", id: "only-b", name: "only-b" });

  await parent.call("create_session", { machine: "b", prompt: "Take your time", worktree: false });
  await b.turn("Take your time");
  const elsewhere = async () =>
    (await parent.call("list_sessions", { workspace: a.folder })).data.sessions.filter(({ machine }) => machine);
  await expect.poll(elsewhere).toMatchObject([{ machine: "b", status: "inProgress" }]);
  b.link.cut();
  a.link.cut();
  await expect.poll(elsewhere).toMatchObject([{ machine: "b", status: "unreachable" }]);
  for (const { link } of [a, b]) link.mend();
  await expect.poll(elsewhere).toMatchObject([{ status: "inProgress" }]);
  await expect.poll(async () => (await b.status()).problem).toBeUndefined();
  parent.end();

  await b.client.request("x-hostler/leaveFleet");

  (await a.turn("[Notice from Hostler")).end();
  await expect.poll(async () => (await a.client.request("listSessions")).items.filter(machineOf)).toEqual([]);
  expect(a.notices()).toHaveLength(1);
});
