import * as z from "zod";
import type { PermissionLevel } from "../extensions.ts";
import type { Empty } from "../messages.ts";
import { onRoot, type ParamSchemas } from "../schemas/params.ts";
import { id, permissionLevel, uri } from "../schemas/values.ts";

/** Where a host joins, under which name, and what it offers. Paths are on the host's machine. */
export interface FleetTerms {
  url: string;
  name: string;
  credsFile?: string;
  caFile?: string;
  /** The folders of the projects that other machines may work in. */
  offers?: string[];
  labels?: string[];
  /** The highest at which they may. The default is `ask`. */
  level?: PermissionLevel;
}

export interface MachineStatus {
  name: string;
  isLocal: boolean;
  isReachable: boolean;
  /** How many turns it is running. Absent while it cannot be reached. */
  load?: number;
  /** Those for it that it has not confirmed. */
  lettersWaiting: number;
  labels: string[];
  level: PermissionLevel;
  agents: {
    provider: string;
    displayName: string;
    models: { id: string; name: string; efforts?: string[]; isDefault?: boolean }[];
  }[];
  /** `remote` is in one spelling, such as `github.com/acme/app`. */
  projects: { name: string; path: string; remote?: string }[];
}

export interface FleetStatus {
  url: string;
  name: string;
  /** Absent while it is connected, and all is well. */
  problem?: string;
  /** Says where the messages are kept that waited for a chat which has gone. */
  unsent?: string;
  /** This one first. */
  machines: MachineStatus[];
}

export interface FleetRequests {
  /** Null unless the host has joined one. */
  "x-hostler/fleet": { params: Empty; result: FleetStatus | null };
  "x-hostler/joinFleet": { params: FleetTerms; result: FleetStatus };
  /** `problem` says what the other machines could not be told. */
  "x-hostler/leaveFleet": { params: Empty; result: Pick<FleetStatus, "name" | "problem" | "unsent"> };
  /** Where such a session would run. Null means on this host. */
  "x-hostler/place": {
    params: {
      machine?: string;
      provider?: string;
      model?: string;
      folder?: string;
      project?: string;
      level?: PermissionLevel;
    };
    result: { machine: string; provider: string; model?: string } | null;
  };
}

export const FLEET_PARAMS: ParamSchemas<keyof FleetRequests> = {
  "x-hostler/fleet": onRoot(() => ({})),
  "x-hostler/joinFleet": onRoot(() => ({
    url: uri(),
    name: id(),
    credsFile: uri().optional(),
    caFile: uri().optional(),
    offers: z.array(uri()).max(200).optional(),
    labels: z.array(id()).max(50).optional(),
    level: permissionLevel().optional(),
  })),
  "x-hostler/leaveFleet": onRoot(() => ({})),
  "x-hostler/place": onRoot(() => ({
    machine: id().optional(),
    provider: id().optional(),
    model: id().optional(),
    folder: uri().optional(),
    project: uri().optional(),
    level: permissionLevel().optional(),
  })),
};
