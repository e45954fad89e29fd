import type { AgentId } from "../protocol/identity.ts";

/** The id of the agent that a person, a model or the settings mean by `name`. It may not be registered. */
export function agentIdOf(name: string): AgentId {
  const id = name.trim().toLowerCase();
  return (id === "copilot" ? "copilotcli" : id) as AgentId;
}
