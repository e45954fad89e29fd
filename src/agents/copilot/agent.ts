import type { AdapterSetup } from "../adapter-setup.ts";
import type { Agent } from "../agent.ts";
import { SharedRuntime } from "../shared-runtime.ts";

export function createCopilotAgent(setup: AdapterSetup): Agent {
  const shared = new SharedRuntime(async (signal) => {
    const { startRuntime } = await import("./runtime.ts");
    return startRuntime(setup, signal);
  });
  return {
    displayName: "Copilot",
    description: "GitHub Copilot, with a GitHub account or an endpoint of your own",
    capabilities: { resume: true, fork: true, questions: true },
    async probe(signal) {
      const { probe } = await import("./probe.ts");
      return shared.borrow(signal, (runtime) => runtime.whileAlive(probe(runtime.client, setup.settings)));
    },
    async open(context) {
      const { openConversation } = await import("./conversation.ts");
      return openConversation(setup, shared, context);
    },
    close: () => shared.close(),
  };
}
