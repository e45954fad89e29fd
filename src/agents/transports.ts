// The named endpoints in an agent's settings.
import { RESTART_HOST } from "../config/restart-advice.ts";
import type { AgentSettings, TransportSettings } from "../config/settings.ts";
import type { AdapterSetup } from "./adapter-setup.ts";
import { AgentError, type ModelListing, type ModelRef } from "./agent.ts";

export interface Endpoint {
  name: string;
  baseUrl: string;
  /** Absent for an endpoint that takes no key, such as a local model. */
  apiKey?: string;
  api?: TransportSettings["api"];
}

export function configuredModels(settings: AgentSettings): ModelListing[] {
  return Object.entries(settings.transports ?? {}).flatMap(([transport, { models }]) =>
    models.map((model) => ({
      ...(typeof model === "string" ? { id: model, name: model } : model),
      transport,
      needsNoSignIn: true,
    })),
  );
}

/** Undefined unless the model's transport is a configured one. Throws when that transport's key is not set. */
export function endpointFor(setup: AdapterSetup, model: ModelRef | undefined): Endpoint | undefined {
  const configured = Object.entries(setup.settings.transports ?? {}).find(([name]) => name === model?.transport);
  if (!configured) return undefined;
  const [name, { baseUrl, apiKeyEnv, api }] = configured;
  const apiKey = apiKeyEnv && setup.env[apiKeyEnv]?.trim();
  if (apiKeyEnv && !apiKey) {
    throw new AgentError(
      "signedOut",
      `The transport "${name}" takes its key from ${apiKeyEnv}, which is not set. Set it and ${RESTART_HOST}.`,
    );
  }
  return { name, baseUrl, apiKey, api };
}
