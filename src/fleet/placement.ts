// Which machine gets a new session.
import { relative, sep } from "node:path";
import { defaultModel, resolveModel, selectionId } from "../agents/models/resolve.ts";
import type { Place, Wish } from "../host/fleet-route.ts";
import { projectOf } from "../host/folders.ts";
import { choose } from "../host/models.ts";
import { invalid, ProtocolError } from "../protocol/errors.ts";
import { exceedsLevel } from "../protocol/extensions.ts";
import type { AgentId } from "../protocol/identity.ts";
import { ANY_MACHINE } from "../protocol/machines.ts";
import { checkoutOf } from "../workspace/git/checkout.ts";
import type { MachineCard } from "./cards.ts";
import type { Fleet } from "./fleet.ts";
import { normalizeRemote } from "./remotes.ts";

/** By then a beat has told of the turn. Until then it is counted here, so that a burst spreads out. */
const UNREPORTED_MS = 4000;
const REASONS_SHOWN = 10;

/** `place` is absent for this host. */
type Candidate = { machine: string; agent: AgentId; place?: Place };
/** Why a machine cannot have it, as the rest of a sentence that starts with its name. */
type Unfit = { machine: string; reason: string; lacksRunner?: boolean };
type Runner = Pick<Place, "agent" | "displayName" | "model">;

export class Placement {
  readonly #fleet: Fleet;
  readonly #unreported = new Map<string, number>();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
  }

  async place(wish: Wish): Promise<Place | undefined> {
    const fleet = this.#fleet;
    const names = this.#machinesMeant(wish.machine?.trim().toLowerCase() ?? ANY_MACHINE);
    const others = names.filter((name) => name !== fleet.machine);
    const isImplied = wish.machine === undefined && wish.project === undefined;
    const mayStay = others.length < names.length && wish.project === undefined;
    if (mayStay && (others.length === 0 || (isImplied && !wish.agent && wish.model === undefined))) return undefined;
    const here = mayStay ? [await this.#here(wish)] : [];
    if (isImplied && here.some(isFit)) return undefined;

    const remote = await fleet.remotes.read(projectOf(wish.folder));
    const there = others.map((name) => this.#there(name, wish, remote));
    const verdicts = [...here, ...there];
    const fit = verdicts.filter(isFit);
    if (fit.length > 0) return this.#leastLoaded(wish.model === undefined ? fit : ofOneAgent(fit, wish)).place;
    // Nobody has that agent or model, and this host's own refusal says best what to do.
    if (isImplied && there.every((each) => !isFit(each) && each.lacksRunner)) return undefined;
    const reasons = verdicts.flatMap((each) => (isFit(each) ? [] : `${each.machine} ${each.reason}`));
    const shown = reasons.slice(0, REASONS_SHOWN).join(" ") || "No other machine is meant.";
    throw invalid(`No machine can take this session. ${shown} \`hostler fleet ls\` shows what each offers.`);
  }

  /** This host first, so that it wins a tie. A name goes before a label. */
  #machinesMeant(wanted: string): string[] {
    const { machine, membership, directory } = this.#fleet;
    const labelled = [[machine, membership] as const, ...[...directory.cards].sort(([a], [b]) => a.localeCompare(b))];
    const names = labelled.map(([name]) => name);
    if (wanted === ANY_MACHINE) return names;
    if (names.includes(wanted)) return [wanted];
    const found = labelled.filter(([, { labels }]) => labels.includes(wanted)).map(([name]) => name);
    if (found.length > 0) return found;
    const known = labelled.map(([name, { labels }]) => (labels.length > 0 ? `${name} (${labels.join(", ")})` : name));
    throw invalid(`No machine has the name or label "${wanted}". Use ${ANY_MACHINE}, or one of: ${known.join(", ")}.`);
  }

  async #here({ agent: only, model, caller }: Wish): Promise<Candidate | Unfit> {
    const { machine, host } = this.#fleet;
    const { catalog } = host;
    try {
      const owner = model === undefined ? undefined : await catalog.resolve(model, { only, caller });
      const agent = owner?.agent ?? only ?? caller?.agent ?? host.options.defaultAgent();
      if (catalog.status(agent).state !== "ready") await catalog.check(agent);
      const { problem } = catalog.status(agent);
      return problem ? { machine, reason: `cannot run ${agent}: ${problem}` } : { machine, agent };
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      return { machine, reason: `answers: ${error.message}` };
    }
  }

  #there(machine: string, wish: Wish, remote: string | undefined): Candidate | Unfit {
    const card = this.#fleet.directory.cards.get(machine);
    if (!card) return { machine, reason: "has left the fleet.", lacksRunner: true };
    const runner = runnerOn(card, wish);
    if (typeof runner === "string") return { machine, reason: runner, lacksRunner: true };
    const folder = folderOn(card, wish, remote);
    if (typeof folder === "string") return { machine, reason: folder };
    if (exceedsLevel(wish.level, card.level)) {
      return { machine, reason: `offers no permission level above ${card.level}, and this is at ${wish.level}.` };
    }
    if (wish.bringsFiles && card.level === "read-only") {
      return {
        machine,
        reason: "offers only reading, so it takes none of your files. Pass worktree: false to use its own.",
      };
    }
    if (!this.#fleet.isReachable(machine)) return { machine, reason: "is unreachable." };
    return { machine, agent: runner.agent, place: { machine, ...runner, ...folder } };
  }

  #leastLoaded(candidates: Candidate[]): Candidate {
    const loadOf = ({ machine }: Candidate) =>
      (this.#fleet.loadOf(machine) ?? 0) + (this.#unreported.get(machine) ?? 0);
    const chosen = candidates.reduce((best, each) => (loadOf(each) < loadOf(best) ? each : best));
    if (candidates.length > 1) {
      const count = (change: number) =>
        void this.#unreported.set(chosen.machine, (this.#unreported.get(chosen.machine) ?? 0) + change);
      count(1);
      this.#fleet.host.clock.after(UNREPORTED_MS, () => count(-1));
    }
    return chosen;
  }
}

const isFit = (verdict: Candidate | Unfit): verdict is Candidate => "agent" in verdict;

/** Load may choose a model's machine, but never its agent. The caller's wins a tie, and then this host's. */
function ofOneAgent(candidates: Candidate[], { caller, model }: Wish): Candidate[] {
  const preferred = candidates.find(({ agent }) => agent === caller?.agent) ?? candidates.find(({ place }) => !place);
  const kept = candidates.filter(({ agent }) => agent === (preferred ?? candidates[0])?.agent);
  if (preferred || kept.length === candidates.length) return kept;
  const owners = candidates.map(({ machine, agent }) => `${agent} on ${machine}`).join(", ");
  throw invalid(`Several agents have the model "${model}": ${owners}. Name the agent or the machine.`);
}

function runnerOn({ agents, defaultAgent }: MachineCard, wish: Wish): Runner | string {
  const { agent: only, model: query, effort, caller } = wish;
  const lists = new Map(agents.map(({ provider, models = [] }) => [provider, models]));
  const named = query === undefined ? undefined : resolveModel(query, lists, { only, caller });
  const owner = named?.kind === "found" ? named.model : undefined;
  const agent = owner?.agent ?? only ?? caller?.agent ?? defaultAgent;
  const offered = agents.find(({ provider }) => provider === agent);
  if (named && "message" in named && (offered || !only)) return `answers: ${named.message}`;
  if (!offered) return `has no agent ${agent}, only: ${[...lists.keys()].join(", ") || "none"}.`;

  const { displayName, models = [] } = offered;
  const own = agent === caller?.agent ? models.find((each) => selectionId(each) === caller.model?.id) : undefined;
  if (!owner && own && effort === undefined) return { agent, displayName, model: caller?.model };
  const listing = owner ?? own ?? defaultModel(models);
  return { agent, displayName, model: listing && choose(listing, effort) };
}

function folderOn(
  { projects }: MachineCard,
  { folder, project: wanted }: Wish,
  ownRemote: string | undefined,
): Pick<Place, "cwd" | "project" | "remote"> | string {
  const remote = wanted === undefined ? ownRemote : (normalizeRemote(wanted) ?? wanted.toLowerCase());
  const [found, ...others] = projects.filter(
    (each) =>
      (remote !== undefined && each.remote === remote) ||
      each.path === wanted ||
      each.name.toLowerCase() === wanted?.toLowerCase(),
  );
  const offered = projects.map((each) => `${each.name} (${each.remote ?? "no remote"})`).join(", ") || "no project";
  if (!found) {
    return remote === undefined
      ? `cannot be matched, since ${projectOf(folder)} has no git remote. It offers: ${offered}.`
      : `does not offer ${remote}. It offers: ${offered}.`;
  }
  if (others.some((each) => each.remote !== found.remote)) return `has several projects of that name: ${offered}.`;
  const within = wanted === undefined ? relative(checkoutOf(folder) ?? folder, folder).replaceAll(sep, "/") : "";
  return { cwd: within ? `${found.path}/${within}` : found.path, project: found.path, remote: found.remote };
}
