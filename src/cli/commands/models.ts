import { EFFORT_KEY, ROOT_CHANNEL } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { note, oneLine, printJson, printTable } from "../output.ts";

export function main(options: HostOptions & { agent?: string; refresh?: boolean; json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const statusOf = async (provider: string | undefined, check?: boolean) =>
      (await client.request("x-hostler/agents", { provider, check })).agents;
    const known = await statusOf(options.agent, options.refresh);
    // Asking a runtime takes seconds, so those that are known to be ready are spared.
    const checks = known.map(async (agent) =>
      options.refresh || agent.state === "ready" ? [agent] : statusOf(agent.provider, true),
    );
    const agents = (await Promise.all(checks)).flat();

    const root = await client.subscribe("root", ROOT_CHANNEL);
    const models = root.state.agents
      .filter((agent) => agents.some(({ provider }) => provider === agent.provider))
      .flatMap((agent) => agent.models);

    if (options.json) printJson(models);
    else if (models.length > 0) {
      const rows = models.map(({ provider, id, name, configSchema }) => {
        const efforts = configSchema?.properties[EFFORT_KEY]?.enum ?? [];
        return [provider, id, name, efforts.join(",")];
      });
      printTable(["AGENT", "MODEL", "NAME", "EFFORTS"], rows);
    }
    for (const { provider, problem } of agents) if (problem) note(oneLine(`${provider}: ${problem}`), "dim");
  });
}
