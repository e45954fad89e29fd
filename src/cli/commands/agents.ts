import type { AgentStatus } from "../../client/index.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { printJson, printTable } from "../output.ts";

const STATES: Record<AgentStatus["state"], string> = {
  ready: "ready",
  signedOut: "signed out",
  notInstalled: "not installed",
  failed: "failed",
  unchecked: "unchecked",
};

export function main(options: HostOptions & { json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const { agents, defaultAgent } = await client.request("x-hostler/agents", { check: true });
    if (options.json) return printJson(agents.map((agent) => ({ ...agent, default: agent.provider === defaultAgent })));
    printTable(
      ["AGENT", "NAME", "STATE", ""],
      agents.map(({ provider, displayName, state, problem = "" }) => [
        provider === defaultAgent ? `${provider} (default)` : provider,
        displayName,
        STATES[state],
        problem,
      ]),
    );
  });
}
