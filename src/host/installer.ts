// Installs agents' runtimes for a client, and takes in those that another process has installed.
import { agentIdOf } from "../agents/agent-id.ts";
import type { Agent } from "../agents/agent.ts";
import { RUNTIME_NAMES, RUNTIME_PACKAGES, type RuntimeName, runtimeNameOf, type Runtimes } from "../agents/runtimes.ts";
import { invalid, messageOf } from "../protocol/errors.ts";
import type { AgentStatus, InstallableAgent } from "../protocol/extensions.ts";
import type { AgentId } from "../protocol/identity.ts";
import type { Host } from "./host.ts";

/** Without it, no runtime that was missing at start-up could be used until the next. */
export interface RuntimeAgents {
  runtimes: Runtimes;
  /** The agent of a runtime, installed or not. Absent if the settings turn it off. */
  agentFor(name: RuntimeName): Agent | undefined;
  /** Makes it one of the host's agents. */
  admit(id: AgentId, agent: Agent): void;
}

export class Installer {
  readonly #host: Host;
  readonly #source: RuntimeAgents;
  readonly #underWay = new Map<RuntimeName, Promise<AgentStatus>>();
  readonly #closing = new AbortController();

  constructor(host: Host, source: RuntimeAgents) {
    this.#host = host;
    this.#source = source;
  }

  offers(): InstallableAgent[] {
    return RUNTIME_NAMES.flatMap((name) => {
      const agent = !this.#source.runtimes.isInstalled(name) && this.#source.agentFor(name);
      return agent
        ? { provider: name, displayName: agent.displayName, megabytes: RUNTIME_PACKAGES[name].megabytes }
        : [];
    });
  }

  admitInstalled(): void {
    const { catalog } = this.#host;
    for (const name of RUNTIME_NAMES) {
      const id = agentIdOf(name);
      const agent = !catalog.has(id) && this.#source.runtimes.isInstalled(name) && this.#source.agentFor(name);
      if (!agent) continue;
      this.#source.admit(id, agent);
      catalog.follow();
    }
  }

  /** A second request for one runtime waits for the first. */
  install(spelling: string): Promise<AgentStatus> {
    const name = runtimeNameOf(spelling);
    if (!name) throw invalid(`That agent cannot be installed. Choose from ${RUNTIME_NAMES.join(", ")}.`);
    if (!this.#source.agentFor(name)) throw invalid(`config.jsonc turns ${name} off. Remove its "enabled": false.`);
    const installing = this.#underWay.get(name) ?? this.#install(name).finally(() => this.#underWay.delete(name));
    this.#underWay.set(name, installing);
    return installing;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#underWay.values());
  }

  async #install(name: RuntimeName): Promise<AgentStatus> {
    const { catalog, ledger } = this.#host;
    const { runtimes } = this.#source;
    const report = (line?: string) =>
      ledger.notify({ method: "x-hostler/installProgress", params: { provider: name, line } });
    try {
      // Replacing a runtime could pull it from under a running agent.
      if (!runtimes.isInstalled(name)) await runtimes.install(name, report, this.#closing.signal);
      this.admitInstalled();
      await catalog.check(agentIdOf(name));
      return catalog.status(agentIdOf(name));
    } catch (error) {
      throw invalid(messageOf(error));
    } finally {
      report();
    }
  }
}
