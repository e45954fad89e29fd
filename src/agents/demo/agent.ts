import type { Agent } from "../agent.ts";
import { DemoConversation } from "./conversation.ts";

/** An agent with no model behind it, for trying the host without an account. */
export function createDemoAgent(): Agent {
  return {
    displayName: "Demo",
    description: "A scripted agent that needs no account",
    // It remembers nothing, so any conversation is as good as the one asked for.
    capabilities: { resume: true, fork: true },
    probe: () => Promise.resolve({ models: [{ id: "scripted", name: "Scripted demo" }] }),
    open: (context) => Promise.resolve(new DemoConversation(context)),
  };
}
