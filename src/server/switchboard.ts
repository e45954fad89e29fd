// Serves another machine's clients with the subscriptions and handlers that serve this host's own.
import type { Switchboard } from "../fleet/relay/switchboard.ts";
import type { Clients } from "./clients.ts";
import type { Hub } from "./hub.ts";
import type { Services } from "./methods/handlers.ts";
import { callMethod } from "./methods/index.ts";

export function createSwitchboard(services: Services, clients: Clients, hub: Hub): Switchboard {
  return {
    restart: (channel) => hub.restart(channel, services.host.ledger.serverSeq),
    connect(clientId, push) {
      // The NATS server drops a machine that does not read.
      const peer = clients.connect({ push, unreadBytes: () => 0, drop: () => {} }, clientId);
      return {
        subscribe: (channel, { delivery, view }) =>
          clients.subscribe(peer, channel, { maxLatencyMs: delivery?.maxLatencyMs, lastTurns: view?.turns }),
        unsubscribe: (channel) => clients.unsubscribe(peer, channel),
        missed: (channel, since) =>
          clients.missed(clientId, since, new Map([[channel, since]]))?.filter((each) => each.channel === channel),
        request: (name, method, params) =>
          callMethod(method, params, { ...services, clients, peer: { ...peer, name }, principal: { kind: "machine" } }),
        close: () => clients.disconnect(peer),
      };
    },
  };
}
