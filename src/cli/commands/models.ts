import { agentIdOf } from "../../agents/agent-id.ts";
import { oneLine } from "../../client/harmless.ts";
import { EFFORT_KEY, modelsElsewhere, ROOT_CHANNEL } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { printModels } from "../model-table.ts";
import { note, printJson } from "../output.ts";

export function main(options: HostOptions & { agent?: string; refresh?: boolean; json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const statusOf = async (provider: string | undefined, check?: boolean) =>
      (await client.request("x-hostler/agents", { provider, check })).agents;
    const elsewhere = modelsElsewhere(
      await client.request("x-hostler/fleet"),
      options.agent && agentIdOf(options.agent),
    );
    const known = await statusOf(options.agent, options.refresh).catch((error: unknown) => {
      if (elsewhere.length > 0) return []; // only other machines have that agent
      throw error;
    });
    // Asking a runtime takes seconds, so those that are known to be ready are spared.
    const checks = known.map(async (agent) =>
      options.refresh || agent.state === "ready" ? [agent] : statusOf(agent.provider, true),
    );
    const agents = (await Promise.all(checks)).flat();

    const root = await client.subscribe("root", ROOT_CHANNEL);
    const models = root.state.agents
      .filter((agent) => agents.some(({ provider }) => provider === agent.provider))
      .flatMap((agent) => agent.models);

    if (options.json) printJson([...models, ...elsewhere]);
    else if (models.length + elsewhere.length > 0) {
      const own = models.map((model) => ({ ...model, efforts: model.configSchema?.properties[EFFORT_KEY]?.enum }));
      printModels([...own, ...elsewhere]);
    }
    for (const { provider, problem } of agents) if (problem) note(oneLine(`${provider}: ${problem}`), "dim");
  });
}
