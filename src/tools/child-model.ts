// Which agent and model a new session or chat gets.
import * as z from "zod";
import { agentIdOf } from "../agents/agent-id.ts";
import type { Host } from "../host/host.ts";
import { callerScope, choose, type ModelChoice, modelForTurn, usableDefault } from "../host/models.ts";
import type { AgentId } from "../protocol/identity.ts";
import type { Chat } from "../store/records.ts";

export const modelFields = {
  provider: z
    .string()
    .max(200)
    .optional()
    .describe("The agent to run, such as claude or codex. list_models shows them."),
  model: z
    .string()
    .max(500)
    .optional()
    .describe("A model's id or name. The default is yours, or another agent's own default."),
  reasoningEffort: z.string().max(50).optional().describe("One of the model's efforts in list_models."),
};

export type ModelInput = z.infer<z.ZodObject<typeof modelFields>>;

export const providerOf = ({ provider }: ModelInput): AgentId | undefined =>
  provider === undefined ? undefined : agentIdOf(provider);

/** Searches only the agent `only`, if given. Refuses an agent that could not run the model. */
export async function chooseForChild(
  host: Host,
  caller: Chat,
  input: ModelInput,
  only: AgentId | undefined,
): Promise<{ agent: AgentId; model: ModelChoice | undefined }> {
  const scope = callerScope(host, caller);
  const named =
    input.model === undefined ? undefined : await host.catalog.resolve(input.model, { only, caller: scope });
  const agent = named?.agent ?? only ?? scope.agent;
  const isInherited = !named && agent === scope.agent;
  let model = isInherited ? caller.model : undefined;
  if (!isInherited || input.reasoningEffort !== undefined) {
    const inherited = host.catalog.model(agent, model?.id);
    const listing = named ?? inherited ?? (await usableDefault(host, agent));
    model = listing && choose(listing, input.reasoningEffort);
  }
  await modelForTurn(host, agent, model);
  return { agent, model };
}
