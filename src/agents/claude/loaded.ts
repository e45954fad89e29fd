// Claude's skills, commands, instructions and MCP servers.
import { basename } from "node:path";
import type { McpServerStatus, Query } from "@anthropic-ai/claude-agent-sdk";
import type { AdapterSetup } from "../adapter-setup.ts";
import { type LoadedItem, type LoadedMcpServer, needsSignIn } from "../loaded.ts";
import { inertOptions } from "./launch-settings.ts";
import { ClaudeRuntime, loadSdk } from "./runtime.ts";
import { makeStandIn, type StandIn } from "./untrusted-project.ts";

export async function listLoaded(query: Query, standIn: StandIn | undefined): Promise<LoadedItem[]> {
  const [commands, servers, { skills, memoryFiles }] = await Promise.all([
    query.supportedCommands(),
    query.mcpServerStatus(),
    query.getContextUsage({ detail: "summary" }),
  ]);
  // A command file counts as a skill, since the model can run it too.
  const skillPaths = new Map(skills?.skillFrontmatter.map(({ name, path }) => [name, path]));
  const prompts = commands
    // These are Claude's internals.
    .filter(({ name, builtin }) => !builtin || !name.startsWith("_"))
    .map(({ name, description, argumentHint }): LoadedItem => {
      const file = skillPaths.get(name);
      const path = file && (standIn?.originals.get(file) ?? file);
      return { kind: skillPaths.has(name) ? "skill" : "command", name, description, argumentHint, path };
    });
  return [
    ...prompts,
    ...memoryFiles.map(({ path }): LoadedItem => ({ kind: "instructions", name: basename(path), path })),
    ...servers.filter(({ source }) => source !== "sdk").flatMap(serverOf),
  ];
}

export async function listCommands(setup: AdapterSetup, cwd: string, signal: AbortSignal): Promise<LoadedItem[]> {
  const sdk = await loadSdk(setup);
  const standIn = await makeStandIn(cwd, setup.env);
  let runtime: ClaudeRuntime | undefined;
  try {
    runtime = new ClaudeRuntime(sdk, setup, { ...inertOptions(setup, cwd), projectConfigRoot: standIn.folder }, signal);
    await runtime.ready();
    return await listLoaded(runtime.query, standIn);
  } finally {
    // Nobody need wait for the process to leave, and closing never rejects.
    void runtime?.close();
    await standIn.remove();
  }
}

function serverOf({ name, status, error }: McpServerStatus): LoadedMcpServer[] {
  if (status === "disabled") return [];
  if (status === "needs-auth") return [{ kind: "mcpServer", name, ...needsSignIn("Claude") }];
  const state = status === "connected" ? "ready" : status === "pending" ? "starting" : "error";
  return [{ kind: "mcpServer", name, state, error }];
}
