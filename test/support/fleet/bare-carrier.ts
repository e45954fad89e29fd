// A carrier with a store and a ledger, but no host.
import pino from "pino";
import { Carrier } from "../../../src/fleet/carrier/carrier.ts";
import { systemClock as clock } from "../../../src/host/clock.ts";
import { Ledger } from "../../../src/host/ledger/ledger.ts";
import { Database } from "../../../src/store/database.ts";
import { openStore } from "../../../src/store/store.ts";
import type { NatsServer } from "./nats-server.ts";

/** It has yet to connect. `own` is what it publishes, and `seen` what the others have. */
export function bareCarrier(
  server: NatsServer,
  machine: string,
  store = openStore(new Database(":memory:")),
  own = new Map<string, unknown>(),
) {
  const parts = { store, clock, log: pino({ level: "silent" }), audience: { send() {} } };
  const seen = new Map<string, unknown>();
  const carrier = new Carrier(
    { ...parts, ledger: new Ledger(parts) },
    { url: server.url, machine, credsFile: server.credsOf(machine) },
    {
      ownKeys: () => [...own.keys()],
      ownValue: (key) => own.get(key),
      changed: (from, key, value) => seen.set(`${from}.${key}`, value),
    },
  );
  return Object.assign(carrier, { store, own, seen });
}
