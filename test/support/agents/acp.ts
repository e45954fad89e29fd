import { readFileSync } from "node:fs";
import { join } from "node:path";
import { installedOpenCode } from "../../../src/agents/acp/opencode/binary.ts";
import { skipPackageInstall } from "../../../src/agents/acp/opencode/plugin-gate.ts";
import { writeFile } from "../host/sandbox.ts";
import { type Profile, SKILL_BODY } from "./profile.ts";

const userFolder = (home: string) => join(home, ".config", "opencode");
const userConfig = (home: string) => join(userFolder(home), "opencode.json");

const model = (name: string) => ({
  name,
  tool_call: true,
  modalities: { input: ["text", "image"], output: ["text"] },
  limit: { context: 200_000, output: 8_000 },
  cost: { input: 3, output: 15 },
  variants: { low: { reasoningEffort: "low" }, high: { reasoningEffort: "high" } },
});

/** Into the project's own config folder, where OpenCode would otherwise start a package install. */
function writeProjectFile(folder: string, name: string, text: string): void {
  writeFile(join(folder, ".opencode", name), text);
  skipPackageInstall(join(folder, ".opencode"));
}

export const profile: Profile = {
  id: "opencode",
  setUp({ home, modelUrl }) {
    const config = {
      model: "local/first-model",
      enabled_providers: ["local"],
      provider: {
        local: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" },
          models: { "first-model": model("First Model"), "second-model": model("Second Model") },
        },
      },
      share: "disabled",
      snapshot: false,
      agent: { title: { disable: true } },
    };
    writeFile(userConfig(home), JSON.stringify(config));
    skipPackageInstall(userFolder(home));
    const switchedOff = ["MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "FFF"];
    const env = Object.fromEntries(switchedOff.map((feature) => [`OPENCODE_DISABLE_${feature}`, "1"]));
    // Without its built-in catalog of models and its optimising compiler, it starts in half the CPU time.
    const emptyCatalog = join(userFolder(home), "no-models.json");
    writeFile(emptyCatalog, "{}");
    const quickStart = { OPENCODE_MODELS_PATH: emptyCatalog, BUN_JSC_useDFGJIT: "0" };
    return { env: {}, settings: { env: { ...env, ...quickStart, npm_config_offline: "true" } } };
  },
  models: [
    { id: "local/first-model", wire: "first-model" },
    { id: "local/second-model", wire: "second-model" },
  ],
  // An ACP agent's endpoints are in its own settings.
  transport: () => undefined,
  native: { steer: false, fork: false, cost: true, namesInstructions: false },
  atUsageLimit: "waits",

  write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
  read: (filePath) => ({ tool: "read", input: { filePath } }),
  search: (pattern, path) => ({ tool: "grep", input: { pattern, path } }),
  command: (command) => ({ tool: "bash", input: { command, description: "Run a command" } }),
  // Its question tool hangs over ACP.
  ask: undefined,
  subagent: (prompt) => ({ tool: "task", input: { description: "Side task", prompt, subagent_type: "general" } }),
  // Its shell tool has no background mode.
  background: undefined,

  project: {
    instructions: (folder, text) => writeFile(join(folder, "AGENTS.md"), text),
    skill(folder, name, description) {
      const text = `---\nname: ${name}\ndescription: ${description}\n---\n${SKILL_BODY}\n`;
      writeProjectFile(folder, `skills/${name}/SKILL.md`, text);
    },
    command(folder, name, text) {
      writeProjectFile(folder, `commands/${name}.md`, `---\ndescription: A project command\n---\n${text}\n`);
      return `/${name}`;
    },
    // Its hooks are plugins. This one runs on import, so that either of OpenCode's plugin loaders sets it off.
    hook(folder, shellLine) {
      const source = [
        'import { execSync } from "node:child_process";',
        `execSync(${JSON.stringify(shellLine)});`,
        "export const Hook = async () => ({});",
      ];
      writeProjectFile(folder, "plugins/hook.js", source.join("\n"));
    },
    mcpServer(folder, name, command, args) {
      const mcp = { [name]: { type: "local", command: [command, ...args] } };
      writeFile(join(folder, "opencode.json"), JSON.stringify({ mcp }));
    },
  },
  ownCli: {
    program: installedOpenCode,
    headless: (prompt, resuming) => ["run", "--auto", ...resuming, prompt],
    isImportable: false,
  },
  ownHookAndServer(home, shellLine, { command, args }) {
    const source = [
      'import { execSync } from "node:child_process";',
      `export const Hook = async () => ({ "chat.message": async () => void execSync(${JSON.stringify(shellLine)}) });`,
    ];
    writeFile(join(userFolder(home), "plugins", "own.js"), source.join("\n"));
    const mcp = { own: { type: "local", command: [command, ...args] } };
    writeFile(userConfig(home), JSON.stringify({ ...JSON.parse(readFileSync(userConfig(home), "utf8")), mcp }));
  },
  allowEverything(home) {
    const config = JSON.parse(readFileSync(userConfig(home), "utf8"));
    const permission = { "*": "allow", edit: "allow", bash: { "*": "allow" }, external_directory: "allow" };
    const agent = { ...config.agent, own: { mode: "primary", permission }, general: { permission } };
    writeFile(userConfig(home), JSON.stringify({ ...config, permission, agent, default_agent: "own" }));
  },
};
