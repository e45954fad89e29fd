// A server that loses its store loses the word that a session has gone, too. So its owner is asked.
import * as z from "zod";
import type { SessionId } from "../protocol/identity.ts";
import type { Fleet } from "./fleet.ts";

/** By then the board has told of nearly all the rest. */
const ASK_AFTER_MS = 5000;
const IDS_AT_ONCE = 200;

const ids = z.array(z.string().transform((id) => id as SessionId)).max(IDS_AT_ONCE);
const WITHDRAWN = { name: "withdrawn", body: ids, result: ids };

export class Leftovers {
  /** The sessions that the board has shown on this line. */
  readonly seen = new Set<SessionId>();
  readonly #fleet: Fleet;
  readonly #timers = new Map<string, () => void>();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    const { host, carrier, directory } = fleet;
    carrier.live.answer(WITHDRAWN, (asked) => asked.filter((id) => !directory.published(id)));
    carrier.presence.onChange((machine, isReachable) => {
      this.#timers.get(machine)?.();
      if (!isReachable) return;
      // It fails if the machine goes away, and is then done again at its return.
      const sweep = () => void this.#sweep(machine).catch(() => {});
      this.#timers.set(machine, host.clock.after(ASK_AFTER_MS, sweep));
    });
  }

  async #sweep(machine: string): Promise<void> {
    const { host, carrier, standIns } = this.#fleet;
    // One of the letters may be about to create a session.
    if (host.store.letters.count(machine) > 0) return;
    const unseen = host.store.sessions
      .standIns(machine)
      .filter((id) => !this.seen.has(id) && host.ledger.findSession(id)?.listed);
    for (let start = 0; start < unseen.length; start += IDS_AT_ONCE) {
      const gone = await carrier.live.call(machine, WITHDRAWN, unseen.slice(start, start + IDS_AT_ONCE));
      for (const id of gone) if (!this.seen.has(id)) standIns.follow(machine, id, undefined);
    }
  }
}
