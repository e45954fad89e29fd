import type { CopilotClient, ModelInfo } from "@github/copilot-sdk";
import type { AgentSettings } from "../../config/settings.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { AgentProbe, ModelListing } from "../agent.ts";
import { configuredModels } from "../transports.ts";
import { SIGNED_OUT } from "./failures.ts";

/** An endpoint does not say what its models accept. The runtime sends whichever effort is picked. */
const ENDPOINT_EFFORTS = ["low", "medium", "high"];

export async function probe(client: CopilotClient, settings: AgentSettings): Promise<AgentProbe> {
  const configured = configuredModels(settings).map((model) => ({ ...model, efforts: ENDPOINT_EFFORTS }));
  const { isAuthenticated } = await client.getAuthStatus();
  if (!isAuthenticated) return { models: configured, signedOut: SIGNED_OUT };
  try {
    return { models: [...(await accountModels(client)), ...configured] };
  } catch (error) {
    if (configured.length === 0) throw error;
    // The user's own endpoints work without GitHub.
    return { models: configured, signedOut: `GitHub did not list Copilot's models: ${messageOf(error)}` };
  }
}

async function accountModels(client: CopilotClient): Promise<ModelListing[]> {
  const [models, { settings }] = await Promise.all([client.listModels(), client.rpc.user.settings.get()]);
  return models
    .filter(({ policy }) => policy?.state !== "disabled")
    .map((model) => ({ ...listingOf(model), isDefault: model.id === settings.model?.value }));
}

function listingOf({ id, name, capabilities, supportedReasoningEfforts }: ModelInfo): ModelListing {
  return {
    id,
    name,
    efforts: supportedReasoningEfforts,
    supportsVision: capabilities.supports.vision,
    // The SDK fills in zero for an unknown size.
    maxContextWindow: capabilities.limits.max_context_window_tokens || undefined,
  };
}
