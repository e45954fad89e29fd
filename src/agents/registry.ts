// Which agents a host has, and under which names.
import type { Logger } from "pino";
import { SettingError } from "../config/setting-error.ts";
import type { AgentSettings, Settings } from "../config/settings.ts";
import type { AgentId } from "../protocol/identity.ts";
import { createAcpAgent } from "./acp/agent.ts";
import type { AdapterSetup } from "./adapter-setup.ts";
import { agentIdOf } from "./agent-id.ts";
import type { Agent } from "./agent.ts";
import { createClaudeAgent } from "./claude/agent.ts";
import { createCodexAgent } from "./codex/agent.ts";
import { createCopilotAgent } from "./copilot/agent.ts";
import { createDemoAgent } from "./demo/agent.ts";
import { agentEnvironment } from "./environment.ts";
import type { Supervisor } from "./process/supervisor.ts";
import { RUNTIME_NAMES, runtimeNameOf, type Runtimes } from "./runtimes.ts";
import { blameUntestedVersion } from "./untested-version.ts";

export interface RegistryOptions {
  settings: Settings;
  runtimes: Runtimes;
  supervisor: Supervisor;
  /** The host's own environment. */
  env: NodeJS.ProcessEnv;
  /** The variables in it that no agent inherits. More may be added while the host runs. */
  withheld?: ReadonlySet<string>;
  sharedCredentialEnv: () => Record<string, string>;
  log: Logger;
}

const BUILT_IN = new Map<string, (setup: AdapterSetup) => Agent>([
  ["claude", createClaudeAgent],
  ["codex", createCodexAgent],
  ["copilotcli", createCopilotAgent],
  ["demo", createDemoAgent],
]);

/** Those in the settings, in their order, then the built-in ones and `extra`. Loads no SDK and starts no process. */
export function createAgents(options: RegistryOptions, extra = installedIn(options.runtimes)): Map<AgentId, Agent> {
  const { runtimes, supervisor, env, withheld, sharedCredentialEnv, log } = options;
  const agents = new Map<AgentId, Agent>();
  for (const [id, settings] of settingsByAgent(options.settings, [...BUILT_IN.keys(), ...extra])) {
    if (settings.enabled === false) continue;
    const setup: AdapterSetup = {
      settings,
      runtimes,
      supervisor,
      get env() {
        return agentEnvironment(env, settings, withheld);
      },
      sharedCredentialEnv,
      log: log.child({ agent: id }),
    };
    const agent = BUILT_IN.get(id)?.(setup) ?? createAcpAgent(setup, id);
    const runtime = runtimeNameOf(id);
    if (runtime && settings.command === undefined) blameUntestedVersion(agent, runtime, runtimes);
    agents.set(id, settings.displayName ? Object.assign(agent, { displayName: settings.displayName }) : agent);
  }
  return agents;
}

/** Throws if a host could not be started with these agents. `added` names those of an embedding program. */
export function checkAgentSettings(settings: Settings, runtimes: Runtimes, added: string[] = []): void {
  const configured = settingsByAgent(settings, [...BUILT_IN.keys(), ...installedIn(runtimes)]);
  const ids = [...configured]
    .flatMap(([id, { enabled }]) => (enabled === false ? [] : id))
    .concat(added.map(agentIdOf));
  const { defaultAgent } = settings;
  if (defaultAgent !== undefined && !ids.includes(agentIdOf(defaultAgent))) {
    throw new SettingError(["defaultAgent"], `is "${defaultAgent}", but the agents are: ${ids.join(", ")}.`);
  }
}

const installedIn = (runtimes: Runtimes) => RUNTIME_NAMES.filter((name) => runtimes.isInstalled(name));

function settingsByAgent(settings: Settings, unasked: string[]): Map<AgentId, AgentSettings> {
  const byAgent = new Map<AgentId, AgentSettings>();
  for (const [name, agentSettings] of Object.entries(settings.agents ?? {})) {
    const id = agentIdOf(name);
    if (byAgent.has(id)) {
      throw new SettingError(["agents", name], `sets up ${id} a second time. Keep one entry.`);
    }
    byAgent.set(id, agentSettings);
  }
  for (const id of unasked.map(agentIdOf)) if (!byAgent.has(id)) byAgent.set(id, {});
  return byAgent;
}
