import { agentIdOf } from "../../agents/agent-id.ts";
import { placeSession } from "../../host/fleet-route.ts";
import { folderIn } from "../../host/session-config.ts";
import type { FleetRequests } from "../../protocol/requests/fleet.ts";
import type { Handlers } from "./handlers.ts";

export const FLEET_HANDLERS: Handlers<keyof FleetRequests> = {
  "x-hostler/fleet": (_, { host }) => host.fleet?.status() ?? null,
  "x-hostler/joinFleet": (terms, { fleetSeat }) => fleetSeat.join(terms),
  "x-hostler/leaveFleet": (_, { fleetSeat }) => fleetSeat.leave(),
  async "x-hostler/place"({ machine, provider, model, folder, project, level = "ask" }, { host }) {
    const place = await placeSession(host, {
      machine,
      agent: provider === undefined ? undefined : agentIdOf(provider),
      model,
      folder: folderIn(host, { folder }),
      project,
      level,
    });
    return place ? { machine: place.machine, provider: place.agent, model: place.model?.id } : null;
  },
};
