// Edits of config.jsonc under a running host, its JSON schema, and the secrets that it names.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import * as z from "zod";
import { hostForTest } from "../support/host/index.ts";
import { webhook } from "../support/webhook.ts";

const run = async (host, ...args) => JSON.parse((await host.run([...args, "--json"])).stdout);

test("an edit applies at once, and a bad one changes nothing", async () => {
  const host = await hostForTest();
  const hook = await webhook();
  const file = join(host.sandbox.data, "config.jsonc");
  const saveByRename = (text: string) => {
    writeFileSync(`${file}~`, text);
    renameSync(`${file}~`, file);
  };
  const depthOfNewTask = async () =>
    (await run(host, "tree", (await run(host, "run", "-d", "hello")).task)).limits.depth;
  const refusalOfPage = async () =>
    (await fetch(`${host.url.replace("ws", "http")}/healthz`, { headers: { origin: "https://a.example" } })).status;
  expect(await refusalOfPage()).toBe(403);

  const notifications = { hook: { url: hook.url } };
  saveByRename(
    JSON.stringify({
      defaultAgent: "demo",
      limits: { depth: 1 },
      notifications,
      allowedOrigins: ["https://a.example"],
    }),
  );
  expect(await depthOfNewTask()).toBe(1);
  expect((await hook.post(0)).body.event).toBe("finished");
  expect(await refusalOfPage()).toBe(200);

  saveByRename('{"limits": {"depth": 7},\r\n"defaultAgent": "sk-secret"}');
  const mistake = `${file}:2: "defaultAgent" is "sk-secret", but the agents are: claude, codex, copilotcli, demo.`;
  expect((await host.run(["status"])).stdout).toContain(mistake);
  expect(await host.run(["notify", "test"])).toEqual({ code: 1, stdout: "", stderr: `hostler: ${mistake}\n` });
  expect(await run(host, "doctor")).toMatchObject({
    ok: false,
    findings: expect.arrayContaining([{ check: "settings", state: "problem", message: mistake }]),
  });
  expect(await depthOfNewTask()).toBe(1);
  expect((await host.run(["run", "hello"])).stderr).toContain(mistake);
  expect(readFileSync(join(host.sandbox.data, "hostler.log"), "utf8")).not.toContain("sk-secret");

  // No client connects here, so the host has to notice by itself.
  host.sandbox.writeSettings({ defaultAgent: "demo", limits: { depth: 2 }, agents: { mine: { command: "my-agent" } } });
  const agents = async () => (await host.client.request("x-hostler/agents", {})).agents.map(({ provider }) => provider);
  await vi.waitFor(
    async () => expect(await agents()).toEqual(["mine", "claude", "codex", "copilotcli", "demo"]),
    20_000,
  );
  expect(await depthOfNewTask()).toBe(2);

  rmSync(file);
  expect((await run(host, "status")).settings).toEqual({ unset: [] });
  expect(await agents()).not.toContain("mine");
  expect(await refusalOfPage()).toBe(403);
});

test("a notification's secrets reach its target, and no agent or set-up command, even when an edit names them", async () => {
  const hook = await webhook();
  const agents = { spy: { command: "/bin/sh", args: ["-c", 'env > "$HOME/e"; mv "$HOME/e" "$HOME/agent"'] } };
  const host = await hostForTest({
    env: { HOOK: hook.url, HOOK_PASS: "open-sesame", OTHER: "kept" },
    settings: { agents },
  });
  host.sandbox.writeSettings({
    agents,
    notifications: { hook: { urlEnv: "HOOK", tokenEnv: "HOOK_PASS" } },
    worktrees: { setUp: 'env > "$HOME/set-up"' },
  });
  const cwd = host.sandbox.project();
  await host.run(["trust", cwd]);
  await host.run(["run", "--agent", "demo", "--worktree", "hello"], { cwd });
  rmSync(join(host.sandbox.home, "agent"), { force: true });
  await host.client.request("x-hostler/agents", { provider: "spy", check: true });

  expect((await hook.post(0)).headers.authorization).toBe("Bearer open-sesame");
  for (const name of ["agent", "set-up"]) {
    expect(readFileSync(join(host.sandbox.home, name), "utf8").match(/^(HOOK|OTHER).*/gm)).toEqual(["OTHER=kept"]);
  }
});

test("the package holds a JSON schema that takes and refuses what the host does", async () => {
  const host = await hostForTest();
  const address = (await host.run(["schema"])).stdout.trim();
  expect(existsSync(new URL(address))).toBe(true);
  const schema = z.fromJSONSchema(await run(host, "schema"));

  const good = { $schema: address, agents: { Mine: { command: "x" } }, notifications: { A: { urlEnv: "MY_HOOK" } } };
  expect(schema.safeParse(good).error).toBeUndefined();
  for (const bad of [{ limts: {} }, { limits: { depth: "2" } }, { agents: { mine: { comand: "x" } } }]) {
    expect(schema.safeParse(bad).success).toBe(false);
  }
  host.sandbox.writeSettings(good);
  expect((await run(host, "status")).settings.mistake).toBeUndefined();
});
