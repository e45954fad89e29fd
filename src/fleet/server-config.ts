// A configuration for nats-server in which no host can speak as another, and a key for each host.
import { nkeys } from "@nats-io/transport-node";
import { permissionsOf } from "./carrier/names.ts";

export interface ServerPlan {
  machines: string[];
  /** As `address:port`. */
  listen: string;
  storeFolder: string;
  tls?: { certFile: string; keyFile: string };
}

/** `seeds` holds each machine's secret. The configuration has only their public halves. */
export function planServer({ machines, listen, storeFolder, tls }: ServerPlan) {
  const keys = machines.map((machine) => ({ machine, pair: nkeys.createUser() }));
  const config = {
    listen,
    jetstream: { store_dir: storeFolder },
    tls: tls && { cert_file: tls.certFile, key_file: tls.keyFile },
    authorization: {
      users: keys.map(({ machine, pair }) => ({ nkey: pair.getPublicKey(), permissions: permissionsOf(machine) })),
    },
  };
  return {
    config: `${JSON.stringify(config, null, 2)}\n`,
    seeds: new Map(keys.map(({ machine, pair }) => [machine, `${new TextDecoder().decode(pair.getSeed())}\n`])),
  };
}
