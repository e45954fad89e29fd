import type { Automations } from "../../automations/automations.ts";
import type { Host } from "../../host/host.ts";
import type { Installer } from "../../host/installer.ts";
import type { HostStatus } from "../../protocol/extensions.ts";
import type { Method, ResultOf } from "../../protocol/messages.ts";
import type { FleetStatus, FleetTerms } from "../../protocol/requests/fleet.ts";
import type { Params } from "../../protocol/schemas/params.ts";
import type { Principal } from "../access.ts";
import type { Clients, Peer } from "../clients.ts";
import type { Gate } from "../gate.ts";

/** What the server needs of the rest of the program. */
export interface Services {
  host: Host;
  automations: Automations;
  installer: Installer;
  fleetSeat: {
    join(terms: FleetTerms): Promise<FleetStatus>;
    leave(): Promise<ResultOf<"x-hostler/leaveFleet">>;
  };
  gate: Gate;
  /** Where other devices reach the host, if they can. */
  publicUrl: () => string | undefined;
  /** Takes in any edit of the settings. Never rejects. */
  refreshSettings: () => Promise<void>;
  status: () => HostStatus;
  stop: () => void;
  isClosing: () => boolean;
}

export type Context = Services & { clients: Clients; peer: Peer; principal: Principal };

export type Handlers<Methods extends Method> = {
  [M in Methods]: (params: Params<M>, context: Context) => ResultOf<M> | Promise<ResultOf<M>>;
};
