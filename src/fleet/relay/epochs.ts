// The spells in which another machine can be reached. What was under way in one is taken up again in the next.
import { randomUUID } from "node:crypto";
import type { Fleet } from "../fleet.ts";
import { unreachable } from "../carrier/live.ts";
import { asKnownTo, withContentOf } from "./channels.ts";
import { ENDED, REQUEST } from "./wire.ts";

/** Saving a worktree or making a commit can take git a while. A machine that goes away ends the wait at once. */
export const SLOW_CALL_MS = 10 * 60_000;

export class Epochs {
  readonly #fleet: Fleet;
  readonly #current = new Map<string, string>();
  readonly #listeners: ((machine: string, isReachable: boolean) => void)[] = [];

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    fleet.carrier.presence.onChange((machine, isReachable) => this.#change(machine, isReachable));
    fleet.carrier.live.hear(ENDED, (epoch, machine) => {
      if (epoch !== this.of(machine)) return;
      this.#change(machine, false);
      this.#change(machine, true);
    });
  }

  /** Absent while it is away. */
  of(machine: string): string | undefined {
    return this.#current.get(machine);
  }

  reachable(): string[] {
    return [...this.#current.keys()];
  }

  /** The listeners are told in the order in which they were added. */
  onChange(listener: (machine: string, isReachable: boolean) => void): void {
    this.#listeners.push(listener);
  }

  /** One of the protocol's requests, on behalf of a client. */
  async request(machine: string, method: string, params: unknown, clientName?: string): Promise<unknown> {
    const epoch = this.of(machine);
    if (epoch === undefined) throw unreachable(machine);
    const body = { epoch, clientName, method, params: asKnownTo(machine, params) };
    return withContentOf(machine, await this.#fleet.carrier.live.call(machine, REQUEST, body, SLOW_CALL_MS));
  }

  #change(machine: string, isReachable: boolean): void {
    if (isReachable) this.#current.set(machine, randomUUID());
    else this.#current.delete(machine);
    for (const listener of this.#listeners) this.#fleet.host.ledger.guarded(() => listener(machine, isReachable));
  }
}
