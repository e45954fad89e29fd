// What a session may load from its folder. The runtime keeps a list of trusted folders, which need not match the host's.
import { dirname, join } from "node:path";
import type { CopilotClient, SessionConfigBase } from "@github/copilot-sdk";
import type { ConversationContext } from "../agent.ts";

export async function folderConfig(
  client: CopilotClient,
  { cwd, trusted }: ConversationContext,
): Promise<SessionConfigBase> {
  if (trusted) return { enableConfigDiscovery: true, enableFileHooks: true };
  const [disabledMcpServers, byRuntime] = await Promise.all([
    repositoryServers(client, cwd),
    isOnRuntimeList(client, cwd),
  ]);
  const discovery = byRuntime ? await withoutDiscovery(client, cwd) : { enableConfigDiscovery: true };
  // Even in a folder that it does not trust, the runtime runs `.github/hooks` and the MCP servers of its agents.
  return { ...discovery, enableFileHooks: false, disabledMcpServers };
}

/** Only a session can reach the runtime's list. This one loads no hooks, and runs no turn. */
async function isOnRuntimeList(client: CopilotClient, cwd: string): Promise<boolean> {
  const session = await client.createSession({ workingDirectory: cwd, enableFileHooks: false });
  try {
    return (await session.rpc.permissions.folderTrust.isTrusted({ path: cwd })).trusted;
  } finally {
    await client.deleteSession(session.sessionId);
  }
}

async function repositoryServers(client: CopilotClient, cwd: string): Promise<string[]> {
  const [inFolder, personal, { agents }] = await Promise.all([
    client.rpc.mcp.discover({ workingDirectory: cwd }),
    client.rpc.mcp.discover({}),
    client.rpc.agents.discover({ projectPaths: [cwd], excludeHostAgents: true }),
  ]);
  const ofRepository = inFolder.servers.filter(
    ({ name, source }) => !personal.servers.some((own) => own.name === name && own.source === source),
  );
  return [
    ...ofRepository.map(({ name }) => name),
    ...agents.flatMap(({ mcpServers }) => Object.keys(mcpServers ?? {})),
  ];
}

/**
 * For a folder that only the runtime trusts, where discovery would load the repository's plugins and settings. The
 * skills and the user's own folders are named instead.
 */
async function withoutDiscovery(client: CopilotClient, cwd: string): Promise<SessionConfigBase> {
  const [skills, agents, { plugins }] = await Promise.all([
    client.rpc.skills.getDiscoveryPaths({ projectPaths: [cwd] }),
    client.rpc.agents.getDiscoveryPaths({}),
    client.rpc.plugins.list(),
  ]);
  return {
    enableConfigDiscovery: false,
    enableSkills: true,
    skillDirectories: skills.paths.map(({ path }) => path),
    agentDirectories: agents.paths.map(({ path }) => path),
    hookDirectories: agents.paths.map(({ path }) => join(dirname(path), "hooks")),
    pluginDirectories: plugins.flatMap(({ enabled, rootPath }) => (enabled && rootPath ? [rootPath] : [])),
  };
}
