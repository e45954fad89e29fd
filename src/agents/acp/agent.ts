// Any agent that speaks the Agent Client Protocol, with one process for each chat.
import type { AdapterSetup } from "../adapter-setup.ts";
import type { Agent } from "../agent.ts";
import { presetFor } from "./presets.ts";

/** `name` is the agent's key in config.jsonc. */
export function createAcpAgent(setup: AdapterSetup, name: string): Agent {
  const preset = presetFor(setup.settings, name);
  const displayName = setup.settings.displayName ?? preset?.displayName ?? name;
  const declared = { setup, name, displayName, preset };
  const resumeCommand = preset?.resumeCommand;
  return {
    displayName,
    description: `${displayName}, over the Agent Client Protocol`,
    // Only its process can say whether it resumes. One that cannot has "forgotten" the conversation.
    capabilities: { resume: true, cost: preset?.reportsCost, warmUp: true },
    probe: async (signal) => (await import("./probe.ts")).probe(declared, signal),
    open: async (context) => (await import("./conversation.ts")).openConversation(declared, context),
    ownCli:
      resumeCommand &&
      (async () => ({
        resumeCommand,
        history: async (...args) => (await import("./probe.ts")).readHistory(declared, ...args),
      })),
    listCommands:
      preset?.prepare && (async (cwd, signal) => (await import("./probe.ts")).listCommands(declared, cwd, signal)),
  };
}
