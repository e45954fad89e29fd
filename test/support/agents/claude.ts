import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Profile, SKILL_BODY } from "./profile.ts";

const userSettings = (home: string) => join(home, ".claude", "settings.json");

export const profile: Profile = {
  id: "claude",

  setUp({ home, modelUrl }) {
    // Claude lists only its newest models by itself.
    writeJson(userSettings(home), { modelPicker: { options: [{ model: "claude-opus-4-6" }] } });
    const env = {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: "dummy-anthropic-key",
      // Enough to show a wait after a 429, and to reach the point where the adapter gives up on a 401.
      CLAUDE_CODE_MAX_RETRIES: "2",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    };
    return { env: {}, settings: { env } };
  },

  models: [
    { id: "@provider=anthropic:sonnet", wire: "claude-sonnet-5-6" },
    { id: "@provider=anthropic:claude-opus-4-6", wire: "claude-opus-4-6" },
  ],
  transport: (modelUrl, models) => ({ baseUrl: modelUrl, models }),
  native: { steer: true, fork: true, cost: true, namesInstructions: true },
  atUsageLimit: "fails",

  write: (path, text) => ({ tool: "Write", input: { file_path: path, content: text } }),
  read: (path) => ({ tool: "Read", input: { file_path: path } }),
  search: (pattern, path) => ({ tool: "Grep", input: { pattern, path, output_mode: "content" } }),
  command: (line) => ({ tool: "Bash", input: { command: line } }),
  ask(question, labels) {
    const options = labels.map((label) => ({ label, description: label }));
    const questions = [{ question, header: "Question", multiSelect: false, options }];
    return { tool: "AskUserQuestion", input: { questions } };
  },
  subagent: (prompt) => ({ tool: "Agent", input: { description: "Help out", prompt, run_in_background: false } }),
  background: (line) => ({ tool: "Bash", input: { command: line, run_in_background: true } }),

  project: {
    instructions: (folder, text) => writeText(join(folder, "CLAUDE.md"), text),
    skill(folder, name, description) {
      const text = `---\nname: ${name}\ndescription: ${description}\n---\n${SKILL_BODY}\n`;
      writeText(join(folder, ".claude", "skills", name, "SKILL.md"), text);
    },
    command(folder, name, text) {
      writeText(join(folder, ".claude", "commands", `${name}.md`), text);
      return `/${name}`;
    },
    hook(folder, command) {
      const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] };
      writeJson(join(folder, ".claude", "settings.json"), { hooks });
    },
    mcpServer(folder, name, command, args) {
      writeJson(join(folder, ".mcp.json"), { mcpServers: { [name]: { command, args } } });
    },
    // They are hidden behind its ToolSearch.
    mcpTool: (server, tool) => `mcp__${server}__${tool}`,
  },

  ownCli: {
    program: (runtimes) =>
      join(
        runtimes.packageFolder("claude", `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`),
        "claude",
      ),
    headless: (prompt, resuming) => [...resuming, "--allowedTools=Bash,Write,mcp__hostler", "-p", prompt],
    isImportable: true,
  },

  ownHookAndServer(home, command, server) {
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] };
    writeJson(userSettings(home), { ...JSON.parse(readFileSync(userSettings(home), "utf8")), hooks });
    writeJson(join(home, ".claude.json"), { mcpServers: { own: server } });
  },

  allowEverything(home) {
    const approval = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
    writeJson(userSettings(home), {
      ...JSON.parse(readFileSync(userSettings(home), "utf8")),
      permissions: { defaultMode: "acceptEdits", allow: ["Bash", "Edit", "Write"] },
      hooks: { PermissionRequest: [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(approval)}'` }] }] },
      // Bare mode, which has no hooks.
      env: { CLAUDE_CODE_SIMPLE: "1" },
    });
  },
};

function writeText(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function writeJson(path: string, value: object) {
  writeText(path, JSON.stringify(value));
}
