import type { Host } from "../../host/host.ts";
import type { HostStatus } from "../../protocol/extensions.ts";
import type { Method, ResultOf } from "../../protocol/messages.ts";
import type { Params } from "../../protocol/schemas/params.ts";
import type { Clients, Peer } from "../clients.ts";

/** What the server needs of the rest of the program. */
export interface Services {
  host: Host;
  status: () => HostStatus;
  stop: () => void;
  isClosing: () => boolean;
}

export type Context = Services & { clients: Clients; peer: Peer };

export type Handlers<Methods extends Method> = {
  [M in Methods]: (params: Params<M>, context: Context) => ResultOf<M> | Promise<ResultOf<M>>;
};
