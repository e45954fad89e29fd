// All that the core knows of a fleet. A host that has joined none has no `fleet`, and loads nothing behind this.
import { invalid, type ProtocolError } from "../protocol/errors.ts";
import type { PermissionLevel } from "../protocol/extensions.ts";
import type { AgentId } from "../protocol/identity.ts";
import { ANY_MACHINE } from "../protocol/machines.ts";
import type { FleetStatus } from "../protocol/requests/fleet.ts";
import type { ErrandsRoute } from "./delegation/errands-route.ts";
import type { Host } from "./host.ts";
import type { ModelChoice } from "./models.ts";
import type { RelayRoute } from "./relay-route.ts";

export interface FleetRoute {
  /** This host's name. */
  readonly machine: string;
  readonly errands: ErrandsRoute;
  /** Whether that is its name, one of its labels, or `any`. */
  answersTo(word: string): boolean;
  readonly relay: RelayRoute;
  isReachable(machine: string): boolean;
  status(): FleetStatus;
  agentsChanged(): void;
  place(wish: Wish): Promise<Place | undefined>;
}

/** What is asked of a session that is yet to be created. */
export interface Wish {
  /** A name, a label or `any`. Without one, it leaves this host only for an agent or model that is not here. */
  machine?: string;
  agent?: AgentId;
  model?: string;
  effort?: string;
  /** On this host. Elsewhere it means the same place in the project with the same git remote. */
  folder: string;
  /** In place of `folder`: the name, path or git remote of a project that another machine offers. */
  project?: string;
  level: PermissionLevel;
  /** It is to start with the commits and edits of `folder`. */
  bringsFiles?: boolean;
  /** The chat that asks. Its agent and model are the defaults, and win a tie. */
  caller?: { agent: AgentId; transport?: string; model?: ModelChoice };
}

/** Where on another machine it is to run. The paths are that machine's. */
export interface Place {
  machine: string;
  agent: AgentId;
  displayName: string;
  model?: ModelChoice;
  cwd: string;
  project: string;
  remote?: string;
}

/** Absent if the session is to run on this host. */
export async function placeSession({ fleet }: Host, wish: Wish): Promise<Place | undefined> {
  if (fleet) return fleet.place(wish);
  if ((wish.machine ?? ANY_MACHINE) !== ANY_MACHINE || wish.project !== undefined) throw notJoined();
  return undefined;
}

export const notJoined = (): ProtocolError =>
  invalid("This host has not joined a fleet, so there is no other machine. `hostler fleet join` joins one.");
