// Copilot's skills, instructions and MCP servers. Its command files are skills, and its built-in commands are not run.
import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { CopilotClient, CopilotSession, SessionEvent } from "@github/copilot-sdk";
import { type LoadedItem, type LoadedMcpServer, needsSignIn } from "../loaded.ts";

type Skill = Awaited<ReturnType<CopilotClient["rpc"]["skills"]["discover"]>>["skills"][number];
type McpServer = Awaited<ReturnType<CopilotSession["rpc"]["mcp"]["list"]>>["servers"][number];

const STATES = { connected: "ready", pending: "starting", stopped: "stopped", failed: "error" } as const;

export const changesLoaded = ({ type }: SessionEvent): boolean =>
  type === "session.mcp_server_status_changed" || type === "session.mcp_server_removed" || type === "commands.changed";

export async function listLoaded({ rpc }: CopilotSession, cwd: string): Promise<LoadedItem[]> {
  const [{ skills }, { sources }, { servers }] = await Promise.all([
    rpc.skills.list(),
    rpc.instructions.getSources(),
    rpc.mcp.list(),
  ]);
  const instructions = sources
    .filter(({ defaultDisabled }) => !defaultDisabled)
    .map(({ sourcePath }): LoadedItem => ({
      kind: "instructions",
      name: basename(sourcePath),
      path: locate(sourcePath, cwd),
    }));
  return [...skills.flatMap(skillOf), ...instructions, ...servers.flatMap(serverOf)];
}

export async function listCommands({ rpc }: CopilotClient, cwd: string): Promise<LoadedItem[]> {
  const { skills } = await rpc.skills.discover({ projectPaths: [cwd] });
  return skills.flatMap(skillOf);
}

/** For this session alone. */
export async function setMcpServer({ rpc }: CopilotSession, serverName: string, running: boolean): Promise<void> {
  if (!running) return rpc.mcp.disable({ serverName });
  const { servers } = await rpc.mcp.list();
  const isDisabled = servers.some(({ name, status }) => name === serverName && status === "disabled");
  await (isDisabled ? rpc.mcp.enable({ serverName }) : rpc.mcp.restartServer({ serverName }));
}

/** The runtime's path may be relative to the root of the repository, or to any folder from there down. */
function locate(path: string, folder: string): string | undefined {
  if (existsSync(resolve(folder, path))) return resolve(folder, path);
  return dirname(folder) === folder ? undefined : locate(path, dirname(folder));
}

function skillOf({ name, description, argumentHint, path, enabled, userInvocable }: Skill): LoadedItem[] {
  return enabled ? [{ kind: "skill", name, description, argumentHint, path, modelOnly: !userInvocable }] : [];
}

function serverOf({ name, status, error }: McpServer): LoadedMcpServer[] {
  if (status === "disabled" || status === "not_configured") return [];
  if (status === "needs-auth") return [{ kind: "mcpServer", name, ...needsSignIn("Copilot") }];
  return [{ kind: "mcpServer", name, state: STATES[status], error }];
}
