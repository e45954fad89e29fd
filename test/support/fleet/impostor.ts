// Takes the place of `b`'s host, to write and answer letters as no sound host does.
import { onTestFinished, vi } from "vitest";
import { bareCarrier } from "./bare-carrier.ts";
import type { scriptedFleet } from "./scripted-fleet.ts";

/** It sends back every letter for which `mail` is given no handler. */
export async function impostorIn({ a, b, server }: Awaited<ReturnType<typeof scriptedFleet>>) {
  // Or else it would be sent again, and send back, the work that `b` has yet to confirm.
  for (const machine of [a, b, a]) await machine.delivered();
  b.link.cut();
  const carrier = bareCarrier(server, "b");
  onTestFinished(() => carrier.close());
  carrier.board.attach = async () => {}; // it would withdraw all that b has published
  await carrier.connect();
  /** Waits until `a` has handled all its letters. */
  const delivered = () => vi.waitUntil(() => carrier.store.letters.count("a") === 0, 60_000);
  return {
    mail: carrier.mail,
    delivered,
    async post(name: string, body: object) {
      carrier.mail.post("a", { name }, body);
      await delivered();
    },
  };
}
