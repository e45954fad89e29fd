import type { AdapterSetup } from "../adapter-setup.ts";
import type { AgentProbe, ModelListing } from "../agent.ts";
import { configuredModels } from "../transports.ts";
import type { AppServer } from "./app-server.ts";
import { HOW_TO_SIGN_IN } from "./failures.ts";
import type { Model } from "./wire.ts";

/** Stands for whichever provider the user's own Codex config selects. */
const BUILT_IN_TRANSPORT = "openai";

export async function probeCodex(setup: AdapterSetup, server: AppServer): Promise<AgentProbe> {
  const [catalog, { config }, { account, requiresOpenaiAuth }] = await Promise.all([
    server.listModels(),
    server.rpc.request("config/read", {}),
    server.rpc.request("account/read", {}),
  ]);
  const entryOf = (id: string) => catalog.find(({ model }) => model === id);
  const defaultId = config.model ?? catalog.find(({ isDefault }) => isDefault)?.model;
  const ids = catalog.map(({ model }) => model);
  // The catalog is OpenAI's, even when the user's config names another provider's model.
  if (defaultId && !ids.includes(defaultId)) ids.unshift(defaultId);

  const builtIn = ids.map((id) => ({
    id,
    transport: BUILT_IN_TRANSPORT,
    name: entryOf(id)?.displayName ?? id,
    isDefault: id === defaultId,
  }));
  return {
    models: [...builtIn, ...configuredModels(setup.settings)].map((model) => withAbilities(model, entryOf(model.id))),
    signedOut: requiresOpenaiAuth && !account ? `Codex is signed out. ${HOW_TO_SIGN_IN}` : undefined,
  };
}

function withAbilities(listing: ModelListing, entry: Model | undefined): ModelListing {
  if (!entry) return listing;
  return {
    ...listing,
    efforts: entry.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
    supportsVision: entry.inputModalities.includes("image"),
  };
}
