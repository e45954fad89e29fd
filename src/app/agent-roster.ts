// The agents of one host: the built-in ones, and any that an embedding program adds.
import { createHash, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import packageJson from "../../package.json" with { type: "json" };
import { agentIdOf } from "../agents/agent-id.ts";
import type { Agent } from "../agents/agent.ts";
import { vendorVariables } from "../agents/environment.ts";
import { createAgents, type RegistryOptions } from "../agents/registry.ts";
import { runtimeNameOf } from "../agents/runtimes.ts";
import type { Settings } from "../config/settings.ts";
import type { HostOptions } from "../host/host.ts";
import type { RuntimeAgents } from "../host/installer.ts";
import type { AgentId } from "../protocol/identity.ts";

interface Roster extends Pick<HostOptions, "agents" | "defaultAgent" | "agentFingerprint"> {
  runtimeAgents: RuntimeAgents;
  /** Replaces each agent whose settings have changed. The old one serves its running turns, and stops when unused. */
  followSettings: (before: Settings) => void;
}

/** `options.settings` is read at each use. */
export function agentRoster(options: RegistryOptions, added: Record<string, Agent>): Roster {
  const { runtimes, env } = options;
  const own = new Map(Object.entries(added).map(([name, agent]) => [agentIdOf(name), agent]));
  const agents = new Map([...createAgents(options), ...own]);
  const runtimeVersion = (agent: AgentId) => {
    const name = runtimeNameOf(agent);
    return name && runtimes.installedVersion(name);
  };
  const thisRun = randomUUID();

  return {
    agents,
    runtimeAgents: {
      runtimes,
      agentFor: (name) => agents.get(agentIdOf(name)) ?? createAgents(options, [name]).get(agentIdOf(name)),
      admit: (id, agent) => void agents.set(id, agent),
    },
    followSettings(before) {
      const renewed = [...createAgents(options)].map(([id, agent]): [AgentId, Agent] => {
        const isSame = isDeepStrictEqual(entryOf(before, id), entryOf(options.settings, id));
        return [id, (isSame && agents.get(id)) || agent];
      });
      agents.clear();
      for (const [id, agent] of [...renewed, ...own]) agents.set(id, agent);
    },
    defaultAgent() {
      const ids = [...agents.keys()];
      const chosen = ids.find((id) => id === agentIdOf(options.settings.defaultAgent ?? ""));
      return chosen ?? ids.find(runtimeVersion) ?? ids[0] ?? agentIdOf("claude");
    },
    agentFingerprint(agent) {
      // Nothing is known of what an added agent's list depends on.
      if (own.has(agent)) return thisRun;
      const inputs = [
        packageJson.version,
        runtimeVersion(agent),
        entryOf(options.settings, agent),
        vendorVariables(env).map((name) => [name, env[name]]),
      ];
      return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
    },
  };
}

const entryOf = ({ agents = {} }: Settings, id: AgentId) =>
  Object.entries(agents).find(([name]) => agentIdOf(name) === id);
