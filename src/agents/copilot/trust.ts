// What a session may load from its folder. The runtime keeps a list of trusted folders, which need not match the host's.
import { dirname, join } from "node:path";
import type { CopilotClient, SessionConfigBase } from "@github/copilot-sdk";

export const TRUSTED: SessionConfigBase = { enableConfigDiscovery: true, enableFileHooks: true };

/**
 * For a folder that the host does not trust. Even if the runtime does not trust it either, it runs `.github/hooks` and
 * the MCP servers of the repository's agents unless it is told not to.
 */
export async function untrustedConfig(client: CopilotClient, cwd: string): Promise<SessionConfigBase> {
  const [inFolder, personal, { agents }] = await Promise.all([
    client.rpc.mcp.discover({ workingDirectory: cwd }),
    client.rpc.mcp.discover({}),
    client.rpc.agents.discover({ projectPaths: [cwd], excludeHostAgents: true }),
  ]);
  const ofRepository = inFolder.servers.filter(
    ({ name, source }) => !personal.servers.some((own) => own.name === name && own.source === source),
  );
  return {
    enableConfigDiscovery: true,
    enableFileHooks: false,
    disabledMcpServers: [
      ...ofRepository.map(({ name }) => name),
      ...agents.flatMap(({ mcpServers }) => Object.keys(mcpServers ?? {})),
    ],
  };
}

/**
 * To add to that for a folder that only the runtime trusts. Discovery would load the repository's plugins and settings,
 * so it is off, and the skills and the user's own folders are named instead.
 */
export async function withoutDiscovery(client: CopilotClient, cwd: string): Promise<SessionConfigBase> {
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
