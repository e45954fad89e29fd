import type { AdapterSetup } from "../adapter-setup.ts";
import type { Agent } from "../agent.ts";

export function createClaudeAgent(setup: AdapterSetup): Agent {
  return {
    displayName: "Claude",
    description: "Anthropic's coding agent, run through the Claude Agent SDK.",
    capabilities: { resume: true, fork: true, questions: true, cost: true, warmUp: true },
    async probe(signal) {
      const { probeClaude } = await import("./probe.ts");
      return probeClaude(setup, signal);
    },
    async open(context) {
      const { openConversation } = await import("./conversation.ts");
      return openConversation(setup, context);
    },
    ownCli: async () => (await import("./own-cli.ts")).claudeCli(setup),
    async listCommands(cwd, signal) {
      const { listCommands } = await import("./loaded.ts");
      return listCommands(setup, cwd, signal);
    },
  };
}
