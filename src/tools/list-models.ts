import * as z from "zod";
import { selectionId } from "../agents/models/resolve.ts";
import { clip } from "../host/text.ts";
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
  async plan({ host: { catalog } }, input) {
    const only = providerOf(input);
    const agents = only ? [only] : catalog.ids();
    await Promise.all(agents.filter((id) => !catalog.models(id)).map((id) => catalog.check(id)));
    return {
      act() {
        const { offset = 0 } = input;
        const unavailable = agents.flatMap((provider) => {
          const { problem } = catalog.status(provider);
          return problem ? [{ provider, problem: clip(problem, 200) }] : [];
        });
        const models = agents
          .flatMap((provider) =>
            (catalog.models(provider) ?? []).map((model) => {
              const { name, efforts, isDefault } = model;
              return { provider, id: selectionId(model), name, efforts, default: isDefault || undefined };
            }),
          )
          .slice(offset);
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
