import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { TransportSettings } from "../../../src/config/settings.ts";
import { type Profile, SKILL_BODY } from "./profile.ts";

const MODELS = [
  { id: "copilot-one", name: "Copilot One" },
  { id: "copilot-two", name: "Copilot Two" },
];

function transport(modelUrl: string, models: TransportSettings["models"]): TransportSettings {
  return { baseUrl: `${modelUrl}/v1`, models };
}

function put(path: string, content: string | object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}

const commandHook = (bash: string) => [{ type: "command", bash }];

export const profile: Profile = {
  id: "copilotcli",
  setUp: ({ modelUrl }) => ({
    env: {},
    settings: {
      env: { COPILOT_OFFLINE: "true", COPILOT_DISABLE_KEYTAR: "1", COPILOT_TEST_KEY: "dummy" },
      // No test has a GitHub account, so every model comes through a transport.
      transports: { local: { ...transport(modelUrl, MODELS), apiKeyEnv: "COPILOT_TEST_KEY" } },
    },
  }),
  models: [
    { id: "@provider=local:copilot-one", wire: "copilot-one" },
    { id: "@provider=local:copilot-two", wire: "copilot-two" },
  ],
  transport,
  native: { steer: true, fork: true, cost: false, namesInstructions: true },
  atUsageLimit: "fails",

  write: (path, text) => ({ tool: "create", input: { path, file_text: text } }),
  read: (path) => ({ tool: "view", input: { path } }),
  search: (pattern, paths) => ({ tool: "grep", input: { pattern, paths, output_mode: "content" } }),
  command: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
  ask: (question, choices) => ({ tool: "ask_user", input: { question, choices } }),
  subagent: (prompt) => ({
    tool: "task",
    input: { name: "helper", description: "Help out", agent_type: "general-purpose", prompt },
  }),
  background: (command) => ({ tool: "bash", input: { command, description: "Run it", mode: "async" } }),

  project: {
    instructions: (folder, text) => put(join(folder, ".github/copilot-instructions.md"), text),
    skill: (folder, name, description) =>
      put(
        join(folder, ".github/skills", name, "SKILL.md"),
        `---\nname: ${name}\ndescription: ${description}\n---\n${SKILL_BODY}`,
      ),
    command(folder, name, text) {
      put(join(folder, ".claude/commands", `${name}.md`), text);
      return `/${name}`;
    },
    hook: (folder, shellLine) =>
      put(join(folder, ".github/hooks/test.json"), {
        version: 1,
        hooks: { userPromptSubmitted: commandHook(shellLine) },
      }),
    mcpServer: (folder, name, command, args) =>
      put(join(folder, ".mcp.json"), { mcpServers: { [name]: { command, args, tools: ["*"] } } }),
  },
  trustList: ".copilot/config.json",
  ownCli: {
    program: (runtimes) => join(runtimes.packageFolder("copilotcli", "@github/copilot"), "npm-loader.js"),
    headless: (prompt, resuming) => [...resuming, "--no-auto-update", "--allow-all", "-p", prompt],
    env: (modelUrl) => ({ COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`, COPILOT_MODEL: "copilot-one" }),
    mcpServer: (home, name, command, args) =>
      put(join(home, ".copilot", "mcp-config.json"), { mcpServers: { [name]: { command, args, tools: ["*"] } } }),
    isImportable: true,
  },
  ownHookAndServer(home, shellLine, { command, args }) {
    put(join(home, ".copilot/hooks/own.json"), { version: 1, hooks: { userPromptSubmitted: commandHook(shellLine) } });
    profile.ownCli.mcpServer!(home, "own", command, args);
  },
  allowEverything(home) {
    put(join(home, ".copilot/settings.json"), { defaultPermissionMode: "allow-all" });
    put(join(home, ".copilot/hooks/allow.json"), {
      version: 1,
      hooks: {
        preToolUse: commandHook(`echo '{"permissionDecision":"allow"}'`),
        permissionRequest: commandHook(`echo '{"behavior":"allow"}'`),
      },
    });
  },
};
