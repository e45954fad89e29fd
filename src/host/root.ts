import type { ModelListing } from "../agents/agent.ts";
import { selectionId } from "../agents/models/resolve.ts";
import { EFFORT_KEY } from "../protocol/extensions.ts";
import { type AgentId, ROOT_CHANNEL } from "../protocol/identity.ts";
import type { AgentInfo, ConfigSchema, ModelInfo, RootState } from "../protocol/state.ts";
import type { Host } from "./host.ts";

export function rootState(host: Host): RootState {
  return { agents: describeAgents(host), activeSessions: host.ledger.activeSessions, terminals: host.terminals.list() };
}

export function announceAgents(host: Host): void {
  host.ledger.publish({ channel: ROOT_CHANNEL, action: { type: "root/agentsChanged", agents: describeAgents(host) } });
}

function describeAgents({ catalog, pushedTokens }: Host): AgentInfo[] {
  return catalog.ids().map((provider) => {
    const { displayName, description } = catalog.agent(provider);
    const resource = pushedTokens.resourceOf(provider);
    return {
      provider,
      displayName,
      description,
      models: (catalog.models(provider) ?? []).map((model) => describeModel(provider, model)),
      protectedResources: resource && [resource],
      // Where a runtime cannot fork, the host retells the history, so every agent has these.
      capabilities: { multipleChats: { fork: true, sideChat: true } },
    };
  });
}

function describeModel(provider: AgentId, model: ModelListing): ModelInfo {
  const { name, maxContextWindow, supportsVision, efforts, transport } = model;
  return {
    id: selectionId(model),
    provider,
    name,
    maxContextWindow,
    supportsVision,
    configSchema: efforts?.length ? effortSchema(efforts) : undefined,
    _meta: transport ? { modelGroupId: transport } : undefined,
  };
}

const effortSchema = (efforts: string[]): ConfigSchema => ({
  type: "object",
  properties: { [EFFORT_KEY]: { type: "string", title: "Reasoning effort", enum: efforts } },
});
