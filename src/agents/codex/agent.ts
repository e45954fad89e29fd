import type { AdapterSetup } from "../adapter-setup.ts";
import type { Agent } from "../agent.ts";
import { SharedRuntime } from "../shared-runtime.ts";

export function createCodexAgent(setup: AdapterSetup): Agent {
  const shared = new SharedRuntime(async (signal) => {
    const { AppServer } = await import("./app-server.ts");
    return AppServer.start(setup, signal);
  });
  return {
    displayName: "Codex",
    description: "OpenAI's coding agent, with your Codex sign-in and settings.",
    // Codex has a question tool only in its plan mode, so the host's is used.
    capabilities: { resume: true, fork: true, warmUp: true },
    async probe(signal) {
      const { probeCodex } = await import("./probe.ts");
      return shared.borrow(signal, (server) => probeCodex(setup, server));
    },
    async open(context) {
      const { CodexConversation } = await import("./conversation.ts");
      return CodexConversation.open(setup, context, await shared.join(context));
    },
    ownCli: async () => (await import("./own-cli.ts")).codexCli(setup),
    async listCommands(cwd, signal) {
      const { listSkills } = await import("./loaded.ts");
      return shared.borrow(signal, (server) => listSkills(server.rpc, cwd));
    },
    close: () => shared.close(),
  };
}
