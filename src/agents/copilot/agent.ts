import type { ProtectedResource } from "../../protocol/state.ts";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { Agent } from "../agent.ts";
import { SharedRuntime } from "../shared-runtime.ts";

const GITHUB: ProtectedResource = {
  resource: "https://api.github.com",
  resource_name: "GitHub Copilot",
  authorization_servers: ["https://github.com/login/oauth"],
  scopes_supported: ["read:user", "user:email"],
};

export function createCopilotAgent(setup: AdapterSetup): Agent {
  const runtimeFor = (trusted: boolean) =>
    new SharedRuntime(async (signal) => {
      const { startRuntime } = await import("./runtime.ts");
      return startRuntime(setup, trusted, signal);
    });
  // The runtime can trust a resumed session only by adding its folder to the user's own list, or by trusting them all.
  const [shared, trusting] = [runtimeFor(false), runtimeFor(true)];
  return {
    displayName: "Copilot",
    description: "GitHub Copilot, with a GitHub account or an endpoint of your own",
    capabilities: { resume: true, fork: true, questions: true, warmUp: true },
    get protectedResource() {
      return reachesGitHub(setup) ? GITHUB : undefined;
    },
    async probe(signal, token) {
      const { probe } = await import("./probe.ts");
      return shared.borrow(signal, (runtime) => runtime.whileAlive(probe(runtime.client, setup.settings, token)));
    },
    async open(context) {
      const { openConversation } = await import("./conversation.ts");
      return openConversation(setup, context.trusted ? trusting : shared, context);
    },
    ownCli: async () => (await import("./own-cli.ts")).copilotCli(setup),
    async listCommands(cwd, signal) {
      const { listCommands } = await import("./loaded.ts");
      return shared.borrow(signal, (runtime) => runtime.whileAlive(listCommands(runtime.client, cwd)));
    },
    async close() {
      await Promise.all([shared.close(), trusting.close()]);
    },
  };
}

/** A token for github.com is of no use offline, and must not be sent to another GitHub host. */
function reachesGitHub({ env, settings, runtimes }: AdapterSetup): boolean {
  const host = env.COPILOT_GH_HOST || env.GH_HOST || "github.com";
  const isInstalled = settings.command !== undefined || runtimes.isInstalled("copilotcli");
  return isInstalled && env.COPILOT_OFFLINE !== "true" && /^(https:\/\/)?github\.com\/?$/i.test(host);
}
