import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pino from "pino";
import { expect, test } from "vitest";
import { agentEnvironment, vendorVariables } from "../../../src/agents/environment.ts";
import { Supervisor } from "../../../src/agents/process/supervisor.ts";
import { createAgents } from "../../../src/agents/registry.ts";
import { Runtimes } from "../../../src/agents/runtimes.ts";
import { tempFolder } from "../temp-folder.ts";

function agentsFor(agents, folder = tempFolder()) {
  const log = pino({ enabled: false });
  const supervisor = new Supervisor({ stateFolder: folder, log });
  const runtimes = new Runtimes(folder);
  return createAgents({ settings: { agents }, runtimes, supervisor, env: {}, sharedCredentialEnv: () => ({}), log });
}

test("the agents in the settings come first, then the built-in ones that are not switched off", () => {
  const agents = agentsFor({
    Copilot: { displayName: "Work Copilot" },
    Mine: { command: "my-agent" },
    codex: { enabled: false },
  });

  expect([...agents.keys()]).toEqual(["copilotcli", "mine", "claude", "demo"]);
  expect(agents.get("copilotcli").displayName).toBe("Work Copilot");
  expect(agents.get("mine").description).toContain("Agent Client Protocol");
});

test("OpenCode appears once it is installed", () => {
  const folder = tempFolder();
  expect([...agentsFor(undefined, folder).keys()]).toEqual(["claude", "codex", "copilotcli", "demo"]);

  mkdirSync(join(folder, "node_modules/opencode-ai"), { recursive: true });
  writeFileSync(join(folder, "node_modules/opencode-ai/package.json"), "{}");

  expect(agentsFor(undefined, folder).has("opencode")).toBe(true);
});

test("a runtime of another version that fails is named as the likely cause", async () => {
  const folder = tempFolder();
  const sdk = join(folder, "node_modules/@anthropic-ai/claude-agent-sdk");
  mkdirSync(sdk, { recursive: true });
  writeFileSync(join(sdk, "package.json"), '{ "version": "0.0.1" }');
  writeFileSync(join(sdk, "index.js"), "");

  await expect(agentsFor(undefined, folder).get("claude").probe(new AbortController().signal)).rejects.toThrow(
    /not a function\nVersion 0\.0\.1 is installed, .* Run `hostler agents add claude`/,
  );
});

test("two names for one agent are refused", () => {
  expect(() => agentsFor({ copilotcli: {}, copilot: {} })).toThrow(/"agents.copilot" .* copilotcli a second time/);
});

test("an agent inherits the host's environment without its credentials", () => {
  const host = { HOME: "/home", A: "host", HOSTLER_DATA: "/data", HOSTLER_TOKEN: "t", HOSTLER_AGENT_TOKEN: "t" };

  expect(agentEnvironment(host, { env: { A: "mine" } })).toEqual({ HOME: "/home", A: "mine", HOSTLER_DATA: "/data" });
});

test("the vendors' variables that are set are named", () => {
  const env = { PATH: "/bin", OPENAI_API_KEY: "k", ANTHROPIC_BASE_URL: "u", CODEX_HOME: "", GH_TOKEN: "t" };

  expect(vendorVariables(env)).toEqual(["ANTHROPIC_BASE_URL", "GH_TOKEN", "OPENAI_API_KEY"]);
});
