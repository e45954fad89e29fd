// Takes the place of `b`'s host, to write and answer letters as no sound host does.
import pino from "pino";
import { onTestFinished, vi } from "vitest";
import { Carrier } from "../../../src/fleet/carrier/carrier.ts";
import { systemClock as clock } from "../../../src/host/clock.ts";
import { Ledger } from "../../../src/host/ledger/ledger.ts";
import { Database } from "../../../src/store/database.ts";
import { openStore } from "../../../src/store/store.ts";
import type { scriptedFleet } from "./scripted-fleet.ts";

/** It sends back every letter for which `mail` is given no handler. */
export async function impostorIn({ a, b, server }: Awaited<ReturnType<typeof scriptedFleet>>) {
  // Or else it would be sent again, and send back, the work that `b` has yet to confirm.
  for (const machine of [a, b, a]) await machine.delivered();
  b.link.cut();
  const parts = {
    store: openStore(new Database(":memory:")),
    clock,
    log: pino({ level: "silent" }),
    audience: { send() {} },
  };
  const carrier = new Carrier(
    { ...parts, ledger: new Ledger(parts) },
    { url: server.url, machine: "b", credsFile: server.credsOf("b") },
    { ownKeys: () => [], ownValue() {}, changed() {} },
  );
  onTestFinished(() => carrier.close());
  carrier.board.attach = async () => {}; // it would withdraw all that b has published
  await carrier.connect();
  /** Waits until `a` has handled all its letters. */
  const delivered = () => vi.waitUntil(() => parts.store.letters.count("a") === 0, 60_000);
  return {
    mail: carrier.mail,
    delivered,
    async post(name: string, body: object) {
      carrier.mail.post("a", { name }, body);
      await delivered();
    },
  };
}
