// Which model a message asks for, and which one a turn then runs on.
import { AgentError, type AgentProbe, type ModelListing, type TurnSettings } from "../agents/agent.ts";
import { defaultModel, type OwnedModel, selectionId } from "../agents/models/resolve.ts";
import { invalid } from "../protocol/errors.ts";
import { EFFORT_KEY } from "../protocol/extensions.ts";
import type { AgentId } from "../protocol/identity.ts";
import type { Message } from "../protocol/state.ts";
import type { Chat } from "../store/records.ts";
import type { Host } from "./host.ts";

export type ModelChoice = NonNullable<Message["model"]>;

/** The agent and transport that a chat is on, which win a tie between models. An outside caller is on the default. */
export function callerScope(host: Host, chat: Chat): { agent: AgentId; transport?: string } {
  const agent = chat.outside ? host.options.defaultAgent() : host.ledger.session(chat.sessionId).agent;
  return { agent, transport: host.catalog.model(agent, chat.model?.id)?.transport };
}

/** Spells a client's choice in full. A chat's agent is fixed, so only that one is searched. */
export const resolveChoice = (host: Host, chat: Chat, choice: ModelChoice): Promise<ModelChoice> =>
  resolveChoiceIn(host, callerScope(host, chat), choice);

export async function resolveChoiceIn(
  host: Host,
  caller: ReturnType<typeof callerScope>,
  choice: ModelChoice,
): Promise<ModelChoice> {
  const model = await host.catalog.resolve(choice.id, { only: caller.agent, caller });
  return choose(model, effortOf(choice));
}

export function choose(model: ModelListing | OwnedModel, effort: string | undefined): ModelChoice {
  const id = selectionId(model);
  // Clients carry a setting over from one model to the next, so a model without efforts ignores it.
  if (effort === undefined || !model.efforts?.length) return { id };
  const known = model.efforts.find((each) => each.toLowerCase() === effort.toLowerCase());
  if (!known) {
    throw invalid(`${model.name} has no reasoning effort "${effort}". Use one of: ${model.efforts.join(", ")}.`);
  }
  return { id, config: { [EFFORT_KEY]: known } };
}

/** Throws when the agent is missing or signed out, so that the turn fails before any process is started for it. */
export async function modelForTurn(
  host: Host,
  agent: AgentId,
  choice: ModelChoice | undefined,
): Promise<Pick<TurnSettings, "model" | "effort">> {
  const pick = ({ models, signedOut }: AgentProbe) => {
    if (choice) return models.find((model) => selectionId(model) === choice.id);
    return signedOut ? models.find((model) => model.needsNoSignIn) : undefined;
  };
  const canRun = (probe: AgentProbe) => {
    const model = pick(probe);
    return model ? !probe.signedOut || model.needsNoSignIn === true : !probe.signedOut && !choice;
  };
  const probe = await host.catalog.probe(agent, canRun);
  if (!canRun(probe)) {
    throw probe.signedOut
      ? new AgentError("signedOut", probe.signedOut)
      : new AgentError("failed", `The agent no longer offers the model ${choice?.id}. Pick another.`);
  }
  const model = pick(probe);
  return { model: model && { id: model.id, transport: model.transport }, effort: choice && effortOf(choice) };
}

/** The model that an agent runs when nobody picks one. */
export async function usableDefault(host: Host, agent: AgentId): Promise<ModelListing | undefined> {
  const { models, signedOut } = await host.catalog.probe(agent);
  return (signedOut && models.find((model) => model.needsNoSignIn)) || defaultModel(models);
}

function effortOf({ config }: ModelChoice): string | undefined {
  const effort = config?.[EFFORT_KEY];
  return typeof effort === "string" ? effort : undefined;
}
