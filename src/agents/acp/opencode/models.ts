import * as z from "zod";
import type { ModelListing } from "../../agent.ts";
import type { OpenCodeApi } from "./api.ts";

const catalogSchema = z.object({
  providers: z.array(
    z.object({
      id: z.string(),
      models: z.record(
        z.string(),
        z.object({
          name: z.string(),
          capabilities: z.object({ input: z.object({ image: z.boolean() }) }),
          limit: z.object({ context: z.number() }),
          variants: z.record(z.string(), z.unknown()).default({}),
        }),
      ),
    }),
  ),
  /** Each provider's best model. */
  default: z.record(z.string(), z.string()),
});

export async function listModels(api: OpenCodeApi): Promise<ModelListing[]> {
  const [catalog, config] = await Promise.all([
    api.get("/config/providers", catalogSchema),
    api.get("/config", z.object({ model: z.string().optional() })),
  ]);
  const defaultId = config.model ?? Object.entries(catalog.default)[0]?.join("/");
  return catalog.providers.flatMap((provider) =>
    Object.entries(provider.models).map(([modelId, { name, capabilities, limit, variants }]) => {
      const id = `${provider.id}/${modelId}`;
      const efforts = Object.keys(variants);
      return {
        id,
        name,
        isDefault: id === defaultId,
        efforts: efforts.length > 0 ? efforts : undefined,
        supportsVision: capabilities.input.image,
        maxContextWindow: limit.context || undefined,
      };
    }),
  );
}
