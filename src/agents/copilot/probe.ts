import type { CopilotClient } from "@github/copilot-sdk";
import type { AgentSettings } from "../../config/settings.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { AgentProbe, ModelListing } from "../agent.ts";
import { configuredModels } from "../transports.ts";
import { SIGNED_OUT } from "./failures.ts";

/** An endpoint does not say what its models accept. The runtime sends whichever effort is picked. */
const ENDPOINT_EFFORTS = ["low", "medium", "high"];

type Model = Awaited<ReturnType<CopilotClient["rpc"]["models"]["list"]>>["models"][number];

/** A `token` stands in for the runtime's own sign-in. */
export async function probe(client: CopilotClient, settings: AgentSettings, token?: string): Promise<AgentProbe> {
  const configured = configuredModels(settings).map((model) => ({ ...model, efforts: ENDPOINT_EFFORTS }));
  if (!token && !(await client.getAuthStatus()).isAuthenticated) return { models: configured, signedOut: SIGNED_OUT };
  try {
    return { models: [...(await accountModels(client, token)), ...configured] };
  } catch (error) {
    if (configured.length === 0 && !token) throw error;
    // The user's own endpoints work without GitHub, and a client can push another token.
    return { models: configured, signedOut: `GitHub did not list Copilot's models: ${messageOf(error)}` };
  }
}

async function accountModels(client: CopilotClient, gitHubToken: string | undefined): Promise<ModelListing[]> {
  // Not `listModels`, which takes no token and keeps its first answer.
  const [{ models }, { settings }] = await Promise.all([
    client.rpc.models.list({ gitHubToken }),
    client.rpc.user.settings.get(),
  ]);
  return models
    .filter(({ policy }) => policy?.state !== "disabled")
    .map((model) => ({ ...listingOf(model), isDefault: model.id === settings.model?.value }));
}

function listingOf({ id, name, capabilities, supportedReasoningEfforts }: Model): ModelListing {
  return {
    id,
    name,
    efforts: supportedReasoningEfforts,
    supportsVision: capabilities?.supports?.vision,
    maxContextWindow: capabilities?.limits?.max_context_window_tokens || undefined,
  };
}
