// What the choice of a machine changes about the other choices.
import {
  type AgentInfo,
  type AgentStatus,
  ANY_MACHINE,
  EFFORT_KEY,
  type FleetStatus,
  type MachineStatus,
} from "hostler/client";

/** The other machines that `choice` can mean. `named` is set if it is one's name. */
export function machinesMeant(fleet: FleetStatus | null | undefined, choice: string | undefined) {
  const others = fleet?.machines.filter(({ isLocal, projects }) => !isLocal && projects.length > 0) ?? [];
  const named = others.find(({ name }) => name === choice);
  const labelled = others.filter(({ labels }) => choice === ANY_MACHINE || labels.some((label) => label === choice));
  return { named, meant: named ? [named] : labelled };
}

/** Adds the agents of those machines that are not among `agents`, or cannot run here. */
export function withAgentsOf(machines: MachineStatus[], agents: AgentInfo[], statuses: AgentStatus[]) {
  const infoOf = new Map(agents.map((agent) => [agent.provider, agent]));
  const statusOf = new Map(statuses.map((status) => [status.provider, status]));
  for (const { provider, displayName, models } of machines.flatMap((machine) => machine.agents)) {
    if (statusOf.get(provider)?.state === "ready") continue;
    statusOf.set(provider, { provider, displayName, state: "ready" });
    infoOf.set(provider, {
      provider,
      displayName,
      description: "",
      models: models.map(({ id, name, efforts }) => ({
        id,
        name,
        provider,
        configSchema: { type: "object", properties: { [EFFORT_KEY]: { type: "string", title: "", enum: efforts } } },
      })),
    });
  }
  return { agents: [...infoOf.values()], statuses: [...statusOf.values()] };
}
