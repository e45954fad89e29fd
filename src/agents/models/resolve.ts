// Which model, and so which agent, a name stands for. The order of the agents never matters.
import { distance } from "fastest-levenshtein";
import type { AgentId } from "../../protocol/identity.ts";
import type { ModelListing, ModelRef } from "../agent.ts";

/** A model with the agent that listed it, which is all that routing goes by. */
export interface OwnedModel extends ModelListing {
  agent: AgentId;
}

/** Each registered agent's models, or undefined while they are not known. */
export type ModelLists = ReadonlyMap<AgentId, ModelListing[] | undefined>;

export interface ModelScope {
  /** Search no agent but this one. */
  only?: AgentId;
  /** The chat that asks. Its agent is searched first, and its transport settles a tie. */
  caller?: { agent: AgentId; transport?: string };
}

export type ModelResolution =
  | { kind: "found"; model: OwnedModel }
  /** Ask again once the lists of these agents are known. */
  | { kind: "unknown"; agents: AgentId[] }
  | { kind: "ambiguous" | "none"; message: string };

/** The id by which clients and tools pick a model within its agent. */
export function selectionId({ id, transport }: ModelRef): string {
  return transport === undefined ? id : `@provider=${transport}:${id}`;
}

export function defaultModel<Model extends ModelListing>(models: readonly Model[]): Model | undefined {
  return models.find(({ isDefault }) => isDefault) ?? models[0];
}

export function resolveModel(query: string, catalog: ModelLists, { only, caller }: ModelScope): ModelResolution {
  const agents = [...catalog.keys()].filter((agent) => only === undefined || agent === only).sort();
  const modelsOf = (agent: AgentId): OwnedModel[] => (catalog.get(agent) ?? []).map((model) => ({ ...model, agent }));

  const own = agents.filter((agent) => agent === caller?.agent);
  const others = agents.filter((agent) => agent !== caller?.agent);
  for (const searched of [own, others]) {
    const unknown = searched.filter((agent) => catalog.get(agent) === undefined);
    if (unknown.length > 0) return { kind: "unknown", agents: unknown };

    const matches = searched.flatMap((agent) => bestMatches(query, modelsOf(agent)));
    const owner = matches[0]?.agent;
    if (owner === undefined) continue;
    const hasOneOwner = matches.every(({ agent }) => agent === owner);
    const model = hasOneOwner && soleMatch(matches, caller?.transport, defaultModel(modelsOf(owner))?.transport);
    if (model) return { kind: "found", model };
    return { kind: "ambiguous", message: `Several models match ${quote(query)}. Pick one: ${describe(matches)}.` };
  }
  return { kind: "none", message: noMatch(query, agents.flatMap(modelsOf), only) };
}

/** Makes letter case, ".", "-" and space alike. */
const fold = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replace(/[\s.-]+/g, "-");

/** Drops what a vendor appends to a model's id: a release date, or a context size such as "[1m]". */
const withoutSuffix = (id: string): string => id.replace(/([-@]\d{8}|-\d{4}-\d\d-\d\d)?(\[\w+\])?$/, "");

const idsOf = ({ id, resolvesTo }: ModelListing): string[] => (resolvesTo ? [id, resolvesTo] : [id]);

const withTransport = (ids: string[], { transport }: ModelRef): string[] =>
  ids.flatMap((id) => [id, selectionId({ id, transport })]);

/**
 * The ways to spell a model, strongest first. The id behind an alias counts as a bare id, so that another
 * transport which lists that id outright cannot draw a chat away from its own.
 */
const SPELLINGS: ((model: ModelListing) => string[])[] = [
  (model) => [selectionId(model)],
  (model) => withTransport(idsOf(model), model),
  (model) => [model.name],
  (model) => withTransport(idsOf(model).map(withoutSuffix), model),
];

/** One agent's models that match in the strongest way in which any of them does. */
function bestMatches(query: string, models: OwnedModel[]): OwnedModel[] {
  // Two ids can fold to the same text, and each must still pick its own model.
  const verbatim = models.find((model) => selectionId(model) === query);
  if (verbatim) return [verbatim];

  const wanted = fold(query);
  for (const spellingsOf of SPELLINGS) {
    const matches = models.filter((model) => spellingsOf(model).some((spelling) => fold(spelling) === wanted));
    if (matches.length > 0) return withoutAliases(matches, wanted);
  }
  return [];
}

/** Keeps one listing for each model on each transport: the one whose id was asked for, else the first. */
function withoutAliases(matches: OwnedModel[], wanted: string): OwnedModel[] {
  const kept = new Map<string, OwnedModel>();
  for (const model of matches) {
    const key = selectionId({ id: model.resolvesTo ?? model.id, transport: model.transport });
    if (!kept.has(key) || fold(model.id) === wanted) kept.set(key, model);
  }
  return [...kept.values()];
}

function soleMatch(matches: OwnedModel[], callerTransport?: string, defaultTransport?: string): OwnedModel | undefined {
  const on = (transport?: string): OwnedModel[] => matches.filter((model) => model.transport === transport);
  const preferred = [callerTransport ? on(callerTransport) : [], on(defaultTransport), matches];
  const tied = preferred.find((models) => models.length > 0);
  return tied?.length === 1 ? tied[0] : undefined;
}

const NEAREST_COUNT = 5;
const LONGEST_ECHO = 100;

function noMatch(query: string, models: OwnedModel[], only: AgentId | undefined): string {
  const start = `No model${only ? ` of ${only}` : ""} matches ${quote(query)}.`;
  if (models.length === 0) return `${start} None is listed: see \`hostler agents\` for the reason.`;

  const wanted = fold(query.slice(0, LONGEST_ECHO));
  // A part of a name, such as "mini", is nearer to it than any misspelling.
  const gapTo = (text: string): number => (text.includes(wanted) ? 0 : distance(wanted, text));
  const nearest = models
    .map((model) => ({ model, gap: Math.min(...SPELLINGS.flatMap((of) => of(model).map(fold).map(gapTo))) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, NEAREST_COUNT);
  return `${start} The nearest are: ${describe(nearest.map(({ model }) => model))}.`;
}

const quote = (query: string): string => JSON.stringify(query.slice(0, LONGEST_ECHO));

/** Each model's name, with the arguments that pick it. */
const describe = (models: OwnedModel[]): string =>
  models
    .map((model) => `${model.name} (provider "${model.agent}", model ${JSON.stringify(selectionId(model))})`)
    .join("; ");
