import * as z from "zod";
import { selectionId } from "../agents/models/resolve.ts";
import { clip } from "../host/text.ts";
import { modelsElsewhere } from "../protocol/machines.ts";
import { modelFields, providerOf } from "./child-model.ts";
import { largestThatFits } from "./result-size.ts";
import { defineTool } from "./tool.ts";

export const listModels = defineTool({
  name: "list_models",
  title: "List models",
  description: "List the agents and their models, as create_session takes them in provider and model.",
  input: z.strictObject({
    provider: modelFields.provider.describe("Only this agent's."),
    offset: z.int().nonnegative().optional().describe("The nextOffset of the page before."),
  }),
  async plan({ host: { catalog, fleet } }, input) {
    const only = providerOf(input);
    const elsewhere = modelsElsewhere(fleet?.status(), only);
    const agents = only ? [only].filter((id) => elsewhere.length === 0 || catalog.has(id)) : catalog.ids();
    await Promise.all(agents.filter((id) => !catalog.models(id)).map((id) => catalog.check(id)));
    return {
      act() {
        const { offset = 0 } = input;
        const unavailable = agents.flatMap((provider) => {
          const { problem } = catalog.status(provider);
          return problem ? [{ provider, problem: clip(problem, 200) }] : [];
        });
        const own = agents.flatMap((provider) =>
          (catalog.models(provider) ?? []).map((model) => {
            const { name, efforts, isDefault } = model;
            return { provider, id: selectionId(model), name, efforts, isDefault };
          }),
        );
        const models = [...own, ...elsewhere]
          .slice(offset)
          .map(({ isDefault, ...model }) => ({ ...model, default: isDefault || undefined }));
        const data = largestThatFits(1, models.length, (count) => ({
          models: models.slice(0, count),
          unavailable: unavailable.length > 0 ? unavailable : undefined,
          ...(count < models.length && { nextOffset: offset + count, note: "Pass nextOffset as offset for more." }),
        }));
        return { data };
      },
    };
  },
});
