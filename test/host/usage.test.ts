import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { copyAsFormatOne, exchange, jsonOf } from "../support/host/history.ts";
import { hostForTest, Sandbox } from "../support/host/index.ts";
import { scriptedHost } from "../support/host/scripted-host.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

/** Two trees: one with a child and a fork, and one whose agent reports no cost. */
async function hostWithUsage() {
  const host = await scriptedHost();
  const [priced, turn] = await host.begin("Plan the heron");
  const child = await host.spawn(turn, "Help", { notify: false });
  child.spend(20, 0.25);
  child.end("Helped.");
  turn.spend(100, 1);
  turn.end("Planned.");
  const { id: turnId } = await priced.answered("Plan");
  const fork = await priced.createPeer({ kind: "fork", chat: priced.uri, turnId });
  await exchange(host, fork, "Branch", "Forked.", [3, 0.5]);
  const unpriced = await host.openChat({ agent: "beta", folder: host.sandbox.folder() });
  await exchange(host, unpriced, "Guess", "Done.", [4000]);
  return { host, priced, fork, unpriced };
}

test("usage adds up by agent, project and tree, shows unknown cost as unknown, and outlives deletion", async () => {
  const { host, priced, fork, unpriced } = await hostWithUsage();

  const { stdout } = await host.run(["usage", "--by", "agent"]);
  expect(stdout).toMatch(/^beta .* 4\.0k +unknown\nalpha .* 123 +\$1\.75\ntotal .* 4\.1k +\$1\.75 \+ unknown$/m);
  expect((await jsonOf(host, "usage", "--by", "project,tree", "--project", host.folder)).rows).toMatchObject([
    { project: host.folder, tree: priced.uri, title: "Plan the heron", tokens: 120, costUsd: 1.25, costUnknown: false },
    { tree: fork.uri, tokens: 3 },
  ]);

  await unpriced.disposeSession();
  const { rows } = await host.client.request("x-hostler/usage", { by: ["tree"], agent: "beta" });
  expect(rows).toMatchObject([{ tree: unpriced.uri, tokens: 4000, costUnknown: true }]);
  expect(rows[0].title).toBeUndefined();
  expect(await host.run(["usage", "--by", "week"])).toMatchObject({ code: 2, stderr: expect.stringContaining("tree") });
});

test("a day is the caller's, and usage is counted by model as it is reported", async () => {
  const host = await scriptedHost();
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const [, turn] = await host.begin("Work through midnight");
  // In Kathmandu, midnight is at 18:15 UTC.
  for (const [time, model, outputTokens] of [
    ["2030-01-31T18:14:59Z", "small", 1],
    ["2030-01-31T18:15:00Z", "large", 10],
  ]) {
    vi.setSystemTime(time);
    turn.context.emit({ type: "usage", inputTokens: 0, outputTokens, cacheReadTokens: 5, costUsd: 0, model });
  }
  const usage = async (params: object) => (await host.client.request("x-hostler/usage", params)).rows;

  expect(await usage({ timeZone: "UTC" })).toMatchObject([
    { day: "2030-01-31", tokens: 11, cacheReadTokens: 10, costUnknown: false },
  ]);
  expect(await usage({ timeZone: "Asia/Kathmandu", by: ["day", "model"] })).toMatchObject([
    { day: "2030-01-31", model: "small", outputTokens: 1 },
    { day: "2030-02-01", model: "large", outputTokens: 10 },
  ]);
  expect(await usage({ since: "2030-02-01T00:00:00+05:45" })).toMatchObject([{ tokens: 10 }]);
  await expect(usage({ timeZone: "Mars/Olympus" })).rejects.toThrow("is not a time zone");
});

test("a folder in format 1 gives the same usage, and its turns are found", async () => {
  const { host, priced, fork } = await hostWithUsage();
  const sandbox = new Sandbox();
  mkdirSync(sandbox.data, { recursive: true });
  copyAsFormatOne(join(host.sandbox.data, "hostler.db"), join(sandbox.data, "hostler.db"));

  const upgraded = await hostForTest({ sandbox });

  const params = { by: ["project", "agent", "model", "tree"] };
  expect(await upgraded.client.request("x-hostler/usage", params)).toEqual(
    await host.client.request("x-hostler/usage", params),
  );
  const chatsWith = async (query: string) =>
    JSON.parse((await upgraded.run(["search", query, "--json"])).stdout).map(({ chat }) => chat);
  expect((await chatsWith("planned")).sort()).toEqual([priced.uri, fork.uri].sort());
  expect(await chatsWith("forked")).toEqual([fork.uri]);
});

test("a model that its runtime does not name is counted without its transport", async () => {
  const routed = {
    ...scriptedAgent((turn) => (turn.spend(5), turn.end("Done."))),
    probe: async () => ({ models: [{ id: "big", name: "Big", transport: "gateway" }] }),
  };
  const host = await scriptedHost({ agents: { routed } });

  await host.run(["run", "--agent", "routed", "--model", "big", "--cwd", host.folder, "Hello"]);

  expect((await host.client.request("x-hostler/usage", { by: ["model"] })).rows).toMatchObject([{ model: "big" }]);
});
