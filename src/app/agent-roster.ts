// The agents of one host: the built-in ones, and any that an embedding program adds.
import { createHash, randomUUID } from "node:crypto";
import packageJson from "../../package.json" with { type: "json" };
import { agentIdOf } from "../agents/agent-id.ts";
import type { Agent } from "../agents/agent.ts";
import { vendorVariables } from "../agents/environment.ts";
import { createAgents, type RegistryOptions } from "../agents/registry.ts";
import { runtimeNameOf } from "../agents/runtimes.ts";
import type { HostOptions } from "../host/host.ts";
import type { RuntimeAgents } from "../host/installer.ts";
import type { AgentId } from "../protocol/identity.ts";

export function agentRoster(
  options: RegistryOptions,
  added: Record<string, Agent>,
  chosenDefault: () => string | undefined,
): Pick<HostOptions, "agents" | "defaultAgent" | "agentFingerprint"> & { runtimeAgents: RuntimeAgents } {
  const { settings, runtimes, env } = options;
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
    defaultAgent() {
      const ids = [...agents.keys()];
      // One that an edit has added is not here until the next start.
      const chosen = ids.find((id) => id === agentIdOf(chosenDefault() ?? ""));
      return chosen ?? ids.find(runtimeVersion) ?? ids[0] ?? agentIdOf("claude");
    },
    agentFingerprint(agent) {
      // Nothing is known of what an added agent's list depends on.
      if (own.has(agent)) return thisRun;
      const agentSettings = Object.entries(settings.agents ?? {}).find(([name]) => agentIdOf(name) === agent);
      const inputs = [
        packageJson.version,
        runtimeVersion(agent),
        agentSettings,
        vendorVariables(env).map((name) => [name, env[name]]),
      ];
      return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
    },
  };
}
