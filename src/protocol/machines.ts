// What a session's summary and a fleet's status say of other machines.
import { type MachineInfo, Meta } from "./extensions.ts";
import type { FleetStatus } from "./requests/fleet.ts";
import type { WithMeta } from "./state.ts";

/** In place of a machine's name: the least loaded one that can take the session. */
export const ANY_MACHINE = "any";

/** Starts the activity of a chat whose machine has refused a message that waited for it. */
export const NOT_SENT = "A waiting message was not sent.";

/** Absent for a session of the host's own. */
export const machineOf = ({ _meta }: WithMeta) => _meta?.[Meta.machine] as MachineInfo | undefined;

/** Reads a URI such as `file://build/srv/app`, by which a summary names a project of another machine's. */
export function projectAt(uri: string): { machine: string; project: string } | undefined {
  const [, machine, path] = /^file:\/\/(?!localhost\/)([a-z\d-]+)(\/.*)$/.exec(uri) ?? [];
  try {
    return machine && path ? { machine, project: decodeURIComponent(path) } : undefined;
  } catch {
    return undefined; // broken percent encoding names nothing
  }
}

/** The models of the other machines that can be reached and offer some project, or those of one agent there. */
export function modelsElsewhere(fleet: FleetStatus | null | undefined, only?: string) {
  return (fleet?.machines ?? [])
    .filter(({ isLocal, isReachable, projects }) => !isLocal && isReachable && projects.length > 0)
    .flatMap(({ name: machine, agents }) =>
      agents
        .filter(({ provider }) => only === undefined || provider === only)
        .flatMap(({ provider, models }) => models.map((model) => ({ machine, provider, ...model }))),
    );
}
