import { join } from "node:path";
import { expect, test } from "vitest";
import { hostForTest, writeFile } from "../support/host/index.ts";
import { registryForTest } from "../support/npm-registry.ts";

const providers = (agents: { provider: string }[]) => agents.map(({ provider }) => provider);

test("two requests for one runtime share an installation, whose progress every client hears", async () => {
  const { client } = await hostForTest({ env: await registryForTest() });
  const lines: (string | undefined)[] = [];
  client.onNotification("x-hostler/installProgress", ({ line }) => lines.push(line?.split(" ")[0]));
  const install = () => client.request("x-hostler/installAgent", { provider: "OpenCode" });

  expect(providers(await Promise.all([install(), install()]))).toEqual(["opencode", "opencode"]);

  expect(lines).toEqual(["Installing", "Installed", undefined]);
});

test("only a known runtime that the settings allow is offered or installed", async () => {
  const { client } = await hostForTest({ settings: { agents: { codex: { enabled: false } } } });
  const install = (provider: string) => client.request("x-hostler/installAgent", { provider });

  expect(providers((await client.request("x-hostler/agents")).installable)).toEqual([
    "claude",
    "copilotcli",
    "opencode",
  ]);
  await expect(install("left-pad")).rejects.toThrow("Choose from claude, codex");
  await expect(install("codex")).rejects.toThrow("config.jsonc turns codex off");
});

test("a runtime that another process installs is taken in at the next check", async () => {
  const { client, env } = await hostForTest();
  writeFile(join(env.HOSTLER_RUNTIMES, "node_modules/opencode-ai/package.json"), '{"version": "0.0.0"}');

  const { agents } = await client.request("x-hostler/agents", { provider: "opencode", check: true });

  expect(providers(agents)).toEqual(["opencode"]);
});

test("a host that stops during an installation leaves no process", async () => {
  let isAsked = false;
  const host = await hostForTest({ env: await registryForTest({ onRequest: () => !(isAsked = true) }) });
  const failure = host.client.request("x-hostler/installAgent", { provider: "opencode" }).catch((error) => error);
  await expect.poll(() => isAsked).toBe(true);

  await host.stop();

  expect(await failure).toBeInstanceOf(Error);
  expect(host.sandbox.processes()).toEqual([]);
});
