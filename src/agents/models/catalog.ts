import { afterAwake } from "../../config/awake-time.ts";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import type { AgentStatus } from "../../protocol/extensions.ts";
import type { AgentId } from "../../protocol/identity.ts";
import type { FactTable } from "../../store/facts.ts";
import { type Agent, AgentError, type AgentProbe, asFailure, type ModelListing } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import { type ModelScope, type OwnedModel, resolveModel, selectionId } from "./resolve.ts";

const FRESH_MS = 24 * 60 * 60 * 1000;
/** A failing or signed-out agent is asked again unprompted, but not for every client that connects. */
const RETRY_MS = 60 * 1000;

export interface CatalogOptions {
  agents: ReadonlyMap<AgentId, Agent>;
  facts: FactTable;
  now(): number;
  probeTimeoutMs: () => number;
  /** Changes with whatever an agent's list depends on, such as its settings. A stored list of another is stale. */
  fingerprint(agent: AgentId): string;
  /** The one that a client has pushed for the agent. */
  token?(agent: AgentId): string | undefined;
  onChange(): void;
}

interface StoredProbe extends AgentProbe {
  fingerprint: string;
  checkedMs: number;
}

interface Entry {
  agent: Agent;
  probe?: StoredProbe;
  failure?: AgentFailure & { atMs: number };
  checking?: Promise<void>;
}

/** Pairs each model with the agent that listed it, and remembers the lists across restarts. */
export class Catalog {
  readonly #options: CatalogOptions;
  #entries = new Map<AgentId, Entry>();
  readonly #closing = new AbortController();

  constructor(options: CatalogOptions) {
    this.#options = options;
    this.#takeAgents();
  }

  /** For when `agents` has changed. What is known of each one that is still the same is kept. */
  follow(): void {
    const changed = this.#takeAgents();
    this.#options.onChange();
    this.refreshStale(changed);
  }

  ids(): AgentId[] {
    return [...this.#entries.keys()];
  }

  has(id: AgentId): boolean {
    return this.#entries.has(id);
  }

  agent(id: AgentId): Agent {
    return this.#entry(id).agent;
  }

  /** Absent while it is unknown. An agent that is not installed is known to have none. */
  models(id: AgentId): ModelListing[] | undefined {
    const { probe, failure } = this.#entry(id);
    return failure?.kind === "notInstalled" ? [] : probe?.models;
  }

  /** Without those that would need a sign-in that the agent lacks. */
  usableModels(id: AgentId): ModelListing[] | undefined {
    const signedOut = this.#entry(id).probe?.signedOut;
    return this.models(id)?.filter((model) => !signedOut || model.needsNoSignIn);
  }

  /** One of the agent's models, by its selection id. */
  model(id: AgentId, selection: string | undefined): ModelListing | undefined {
    return this.models(id)?.find((model) => selectionId(model) === selection);
  }

  status(id: AgentId): AgentStatus {
    const { agent, probe, failure } = this.#entry(id);
    const named = { provider: id, displayName: agent.displayName };
    if (failure) {
      const state = failure.kind === "notInstalled" || failure.kind === "signedOut" ? failure.kind : "failed";
      return { ...named, state, problem: failure.message };
    }
    if (!probe) return { ...named, state: "unchecked" };
    const usable = !probe.signedOut || probe.models.some((model) => model.needsNoSignIn);
    return usable ? { ...named, state: "ready" } : { ...named, state: "signedOut", problem: probe.signedOut };
  }

  /** Asks the runtime. Never rejects: a failure becomes the agent's status. The answer is for the latest token. */
  check(id: AgentId): Promise<void> {
    const entry = this.#entry(id);
    return (entry.checking ??= this.#probeUntilCurrent(id, entry).finally(() => (entry.checking = undefined)));
  }

  /** Starts a check of each agent whose list is unknown or old, and waits for none. */
  refreshStale(ids = this.ids()): void {
    for (const id of ids) {
      const { probe, failure } = this.#entry(id);
      const ageMs = this.#options.now() - (failure?.atMs ?? probe?.checkedMs ?? -Infinity);
      if (ageMs > (failure || probe?.models.length === 0 ? RETRY_MS : FRESH_MS)) void this.check(id);
    }
  }

  /** What the agent offers, asking it unless the last answer was `goodEnough`. Throws if it cannot say. */
  async probe(id: AgentId, goodEnough: (probe: AgentProbe) => boolean = () => true): Promise<AgentProbe> {
    const entry = this.#entry(id);
    if (!entry.probe || entry.failure?.kind === "notInstalled" || !goodEnough(entry.probe)) await this.check(id);
    if (entry.probe && entry.failure?.kind !== "notInstalled") return entry.probe;
    throw new AgentError(entry.failure?.kind ?? "failed", entry.failure?.message ?? "The host is stopping.");
  }

  /** Waits for each list that could change the answer. A miss is tried once more on fresh lists. */
  async resolve(query: string, scope: ModelScope): Promise<OwnedModel> {
    const searched = scope.only ? [scope.only] : this.ids();
    const checked = new Set<AgentId>();
    for (;;) {
      const result = resolveModel(query, new Map(searched.map((id) => [id, this.models(id)])), scope);
      if (result.kind === "found") return result.model;
      if (result.kind === "ambiguous") throw invalid(result.message);
      const wanted = result.kind === "unknown" ? result.agents : searched;
      const unchecked = wanted.filter((id) => !checked.has(id));
      if (unchecked.length === 0) throw invalid(this.#explainMiss(query, result, scope));
      for (const id of unchecked) checked.add(id);
      await Promise.all(unchecked.map((id) => this.check(id)));
    }
  }

  close(): void {
    this.#closing.abort();
  }

  /** Returns the new ones. */
  #takeAgents(): AgentId[] {
    const { agents, facts } = this.#options;
    const before = this.#entries;
    this.#entries = new Map();
    for (const [id, agent] of agents) {
      const [known, stored] = [before.get(id), facts.get<StoredProbe>(`models:${id}`)];
      const probe = stored?.fingerprint === this.#options.fingerprint(id) ? stored : undefined;
      this.#entries.set(id, known?.agent === agent ? known : { agent, probe });
    }
    return this.ids().filter((id) => this.#entries.get(id) !== before.get(id));
  }

  #explainMiss(query: string, result: { message: string } | { agents: AgentId[] }, { only }: ModelScope): string {
    if ("message" in result) {
      return (only && this.models(only)?.length === 0 && this.status(only).problem) || result.message;
    }
    const problems = result.agents.map((id) => `${id}: ${this.status(id).problem ?? "no answer"}`).join(" ");
    return `Cannot tell which agent has the model "${query}", because a model list is unavailable. ${problems} Mend that, or name the agent.`;
  }

  async #probeUntilCurrent(id: AgentId, entry: Entry): Promise<void> {
    let token: string | undefined;
    do {
      token = this.#options.token?.(id);
      await this.#probe(id, entry, token);
    } while (this.#entries.get(id) === entry && token !== this.#options.token?.(id) && !this.#closing.signal.aborted);
  }

  async #probe(id: AgentId, entry: Entry, token: string | undefined): Promise<void> {
    const { facts, probeTimeoutMs } = this.#options;
    const abort = new AbortController();
    const stop = () => abort.abort(new Error(`${entry.agent.displayName} did not list its models in time.`));
    const stopTimer = afterAwake(probeTimeoutMs(), stop);
    this.#closing.signal.addEventListener("abort", stop);
    try {
      const aborted = new Promise<never>((_, reject) =>
        abort.signal.addEventListener("abort", () => reject(abort.signal.reason)),
      );
      const probe = await Promise.race([aborted, entry.agent.probe(abort.signal, token)]);
      entry.probe = { ...probe, fingerprint: this.#options.fingerprint(id), checkedMs: this.#options.now() };
      entry.failure = undefined;
      // The next host will not have the token, nor the settings of an agent that has been replaced meanwhile.
      if (token === undefined && this.#entries.get(id) === entry) facts.set(`models:${id}`, entry.probe);
    } catch (error) {
      entry.failure = { ...asFailure(error), atMs: this.#options.now() };
    } finally {
      stopTimer();
      this.#closing.signal.removeEventListener("abort", stop);
    }
    if (!this.#closing.signal.aborted) this.#options.onChange();
  }

  #entry(id: AgentId): Entry {
    const entry = this.#entries.get(id);
    if (entry) return entry;
    throw new ProtocolError(
      ErrorCode.providerNotFound,
      `There is no agent "${id}". The agents are: ${this.ids().join(", ")}.`,
    );
  }
}
