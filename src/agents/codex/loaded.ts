// Codex's skills, instructions and MCP servers. Its slash commands belong to its terminal, and a project has none.
import { basename } from "node:path";
import { fieldsOf } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/state.ts";
import type { ConversationContext } from "../agent.ts";
import type { LoadedItem } from "../loaded.ts";
import type { AppServer } from "./app-server.ts";
import type { LoadedThread } from "./open-thread.ts";
import type { Rpc } from "./rpc.ts";
import type { ConfigLayer, Skill } from "./wire.ts";

const STATES = { starting: "starting", ready: "ready", failed: "error", cancelled: "stopped" } as const;

interface ConfiguredServer {
  name: string;
  isProcess: boolean;
}

export async function listLoaded(server: AppServer, loaded: LoadedThread, cwd: string): Promise<LoadedItem[]> {
  const [skills] = await Promise.all([listSkills(server.rpc, cwd), startDormantServers(server, loaded)]);
  // Not from `mcpServerStatus/list`, which waits for the slowest server.
  const statuses = [...(server.mcpStatuses.get(loaded.thread.id)?.values() ?? [])];
  return [
    ...skills,
    ...loaded.instructionSources.map((path): LoadedItem => ({ kind: "instructions", name: basename(path), path })),
    ...statuses.map(({ name, status, error }): LoadedItem => {
      const isFixed = !loaded.configuredServers.includes(name);
      return { kind: "mcpServer", name, state: STATES[status], error: error ?? undefined, isFixed };
    }),
  ];
}

export async function listSkills(rpc: Rpc, cwd: string): Promise<LoadedItem[]> {
  return (await skillsIn(rpc, cwd)).map(({ name, description, path }) => ({ kind: "skill", name, description, path }));
}

/** Those of the config files that a thread will load, as opposed to a plugin's. */
export function configuredServers(layers: ConfigLayer[], trusted: boolean): ConfiguredServer[] {
  const entries = layers
    .filter(({ name }) => trusted || !name.dotCodexFolder)
    .flatMap(({ config }) => Object.entries(config.mcp_servers ?? {}));
  const commands = new Set(entries.flatMap(([name, entry]) => (fieldsOf(entry).command ? name : [])));
  return entries.map(([name]) => ({ name, isProcess: commands.has(name) }));
}

/** Codex refuses the whole config over an entry for a server that no file describes, or an `env` for a remote one. */
export function loadingConfig(
  { switchedOff, credential }: ConversationContext,
  servers: ConfiguredServer[],
): JsonObject {
  const { skills = [], mcpServers = [] } = switchedOff ?? {};
  const entryFor = ({ name, isProcess }: ConfiguredServer) => ({
    ...(mcpServers.includes(name) && { enabled: false }),
    // A server inherits few of Codex's variables, and `hostler mcp` without these would take itself for the person's.
    ...(isProcess && { env: credential.env }),
  });
  return {
    ...(skills.length > 0 && { "skills.config": skills.map((name) => ({ name, enabled: false })) }),
    ...(servers.length > 0 && { mcp_servers: Object.fromEntries(servers.map((each) => [each.name, entryFor(each)])) }),
  };
}

/** A server whose tools Codex remembers is started only for its first call, or when it is asked about by name. */
async function startDormantServers({ rpc, mcpStatuses }: AppServer, loaded: LoadedThread): Promise<void> {
  const threadId = loaded.thread.id;
  const dormant = loaded.configuredServers.filter((name) => !mcpStatuses.get(threadId)?.has(name));
  // Those that are switched off are among them, and stay off.
  await Promise.allSettled(
    dormant.map((serverName) =>
      rpc.request("mcpServerStatus/list", { threadId, serverName, detail: "toolsAndAuthOnly" }),
    ),
  );
}

export async function skillsIn(rpc: Rpc, cwd: string): Promise<Skill[]> {
  const { data } = await rpc.request("skills/list", { cwds: [cwd], forceReload: true });
  return data.flatMap(({ skills }) => skills).filter(({ enabled }) => enabled);
}
