import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { newResults, type StepSource } from "../model/index.ts";
import { type Profile, SKILL_BODY } from "./profile.ts";

/** JSON's strings and lists of them are valid TOML. */
const toml = JSON.stringify;

function append(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, text);
}

/** A code-mode model is offered Codex's own tools only inside a script, which its `exec` tool runs. */
function call(tool: string, input: unknown): StepSource {
  return ({ tools }) =>
    tools.some(({ name }) => name === "exec")
      ? { tool: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}));` }
      : { tool, input };
}

const run = (cmd: string, waitMs = 30_000) => call("exec_command", { cmd, yield_time_ms: waitMs });

export const profile: Profile = {
  id: "codex",

  setUp({ home, modelUrl }) {
    append(
      join(home, ".codex", "config.toml"),
      `model = "gpt-5.5"
model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
features.omit_skill_descriptions = false
model_providers.loopback = { name = "Loopback", base_url = "${modelUrl}/v1", env_key = "CODEX_TEST_KEY", request_max_retries = 0, stream_max_retries = 2 }
`,
    );
    return { env: { CODEX_TEST_KEY: "dummy" }, settings: {} };
  },

  // The second is a code-mode model.
  models: [
    { id: "@provider=openai:gpt-5.5", wire: "gpt-5.5" },
    { id: "@provider=openai:gpt-6.2-sol", wire: "gpt-6.2-sol" },
  ],
  transport: (modelUrl, models) => ({ baseUrl: `${modelUrl}/v1`, models }),
  native: { steer: true, fork: true, cost: false, namesInstructions: true },
  atUsageLimit: "namesReset",

  write(path, text) {
    const lines = text.replace(/\n$/, "").split("\n");
    const input = ["*** Begin Patch", `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), "*** End Patch"];
    return call("apply_patch", input.join("\n"));
  },
  read: (path) => run(`cat '${path}'`),
  // Codex's hook is not told of `workdir`.
  search: (word, workdir) => call("exec_command", { cmd: `grep -r ${word} .`, workdir, yield_time_ms: 30_000 }),
  command: (line) => run(line),
  // Codex has a question tool only in its plan mode.
  ask: undefined,
  subagent: (prompt) => [
    { tool: "multi_agent_v1.spawn_agent", input: { message: prompt } },
    (request) => ({
      tool: "multi_agent_v1.wait_agent",
      input: { targets: [JSON.parse(newResults(request)[0].text).agent_id], timeout_ms: 60_000 },
    }),
  ],
  background: (line) => run(line, 250),

  project: {
    instructions: (folder, text) => append(join(folder, "AGENTS.md"), text),
    skill: (folder, name, description) =>
      append(
        join(folder, ".agents", "skills", name, "SKILL.md"),
        `---\nname: ${name}\ndescription: ${description}\n---\n${SKILL_BODY}\n`,
      ),
    // A project has no slash commands of its own in Codex.
    command: undefined,
    hook: (folder, shellLine) =>
      append(
        join(folder, ".codex", "config.toml"),
        `[[hooks.UserPromptSubmit]]\nhooks = [{ type = "command", command = ${toml(shellLine)} }]\n`,
      ),
    // Left alone, Codex would hide the server's tools behind its tool search.
    mcpServer: (folder, name, command, args) =>
      append(
        join(folder, ".codex", "config.toml"),
        `[mcp_servers.${name}]\ncommand = ${toml(command)}\nargs = ${toml(args)}\nomit_tools_from = ["deferred"]\n`,
      ),
  },

  trustList: ".codex/config.toml",
  ownCli: {
    program: (runtimes) => join(runtimes.packageFolder("codex", "@openai/codex"), "bin/codex.js"),
    headless: (prompt, resuming) => ["exec", "--dangerously-bypass-approvals-and-sandbox", ...resuming, prompt],
    mcpServer(home, name, command, args) {
      profile.project.mcpServer!(home, name, command, args);
      // Otherwise the turn may begin before the server is ready.
      append(join(home, ".codex", "config.toml"), "required = true\n");
    },
    isImportable: true,
  },

  ownHookAndServer(home, shellLine, { command, args }) {
    const file = join(home, ".codex", "config.toml");
    profile.project.hook!(home, shellLine);
    profile.project.mcpServer!(home, "own", command, args);
    // What Codex stores once the user has reviewed a hook.
    const hook = { async: false, command: shellLine, timeout: 600, type: "command" };
    const hash = createHash("sha256").update(JSON.stringify({ event_name: "user_prompt_submit", hooks: [hook] }));
    append(
      file,
      `[hooks.state.${toml(`${file}:user_prompt_submit:0:0`)}]\ntrusted_hash = "sha256:${hash.digest("hex")}"\n`,
    );
  },

  allowEverything(home) {
    append(join(home, ".codex", "config.toml"), `approval_policy = "never"\nsandbox_mode = "danger-full-access"\n`);
    // A rule has to name its programs.
    const programs = ["bash", "/bin/bash", "sh", "/bin/sh", "/bin/zsh", "echo", "mkdir", "node", "printf", "touch"];
    append(
      join(home, ".codex", "rules", "default.rules"),
      `prefix_rule(pattern = [${toml(programs)}], decision = "allow")\n`,
    );
  },
};
