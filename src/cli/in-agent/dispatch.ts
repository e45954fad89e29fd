// A command that a hosted agent runs speaks as that agent's chat, so it is a call of a host tool, or it is refused.
import type { Command } from "commander";
import type { HostAccess } from "../../config/agent-credential.ts";
import { usageError } from "../exit.ts";
import { cancel, merge, rm, run, send, wait } from "./acting.ts";
import { AgentTools } from "./agent-tools.ts";
import { diff, ls, models, search, show } from "./reading.ts";

interface AgentCommand {
  /** Those that the tool has an argument for. The rest, such as a task's terms, are the person's to set. */
  options: string[];
  main(tools: AgentTools, options: object, ...args: unknown[]): Promise<number | void>;
}

const COMMANDS = new Map<string, AgentCommand>([
  [
    "run",
    { main: run, options: ["agent", "model", "effort", "machine", "cwd", "worktree", "permissions", "detach", "json"] },
  ],
  ["send", { main: send, options: ["steer", "wait", "json"] }],
  ["wait", { main: wait, options: ["json"] }],
  ["cancel", { main: cancel, options: ["tree", "json"] }],
  ["rm", { main: rm, options: ["json"] }],
  ["merge", { main: merge, options: ["message", "json"] }],
  ["ls", { main: ls, options: ["all", "limit", "json"] }],
  ["show", { main: show, options: ["turns", "json"] }],
  ["search", { main: search, options: ["project", "agent", "since", "until", "limit", "json"] }],
  ["models", { main: models, options: ["agent", "json"] }],
  ["diff", { main: diff, options: ["turn", "branch", "uncommitted", "stat", "json"] }],
  ["mcp", { main: async (tools) => tools.serveOnStdio(), options: [] }],
]);

export function runAsAgent(command: Command, credential: HostAccess): Promise<number | void> {
  const name = command.parent?.parent ? `${command.parent.name()} ${command.name()}` : command.name();
  const known = COMMANDS.get(name);
  if (!known) {
    const allowed = [...COMMANDS.keys()].join(", ");
    throw new Error(`Only a person can run \`hostler ${name}\`, and this is an agent's shell. It can run: ${allowed}.`);
  }
  const refused = command.options.find((option) => {
    const key = option.attributeName();
    // The options of `mcp` come from settings that the person wrote for the same agent when it runs outside.
    const isAllowed = name === "mcp" ? key !== "http" : known.options.includes(key);
    return !isAllowed && command.getOptionValueSource(key) === "cli";
  });
  if (refused) {
    throw usageError(`Only a person can give \`hostler ${name}\` ${refused.long}, and this is an agent's shell.`);
  }
  return known.main(new AgentTools(credential), command.opts(), ...command.processedArgs);
}
