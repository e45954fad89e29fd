// Whether this host belongs to a fleet. Until it does, this is all that it loads of one.
import type { Fleet } from "../fleet/fleet.ts";
import type { Membership } from "../fleet/membership.ts";
import type { Switchboard } from "../fleet/relay/switchboard.ts";
import { notJoined } from "../host/fleet-route.ts";
import type { Host } from "../host/host.ts";
import { Lanes } from "../host/lanes.ts";
import { invalid } from "../protocol/errors.ts";
import type { ResultOf } from "../protocol/messages.ts";
import type { FleetStatus, FleetTerms } from "../protocol/requests/fleet.ts";

const MEMBERSHIP_KEY = "fleet.membership";

export class FleetSeat {
  readonly #host: Host;
  readonly #switchboard: () => Switchboard;
  readonly #lanes = new Lanes();
  #fleet: Fleet | undefined;
  #isClosed = false;

  constructor(host: Host, switchboard: () => Switchboard) {
    this.#host = host;
    this.#switchboard = switchboard;
  }

  /** Before recovery, which may write to other machines. It connects to nothing. */
  async load(): Promise<void> {
    const membership = this.#host.store.facts.get<Membership | null>(MEMBERSHIP_KEY);
    if (membership) await this.#seat(membership);
  }

  /** Nothing waits for the server. */
  connect(): void {
    this.#fleet?.start().catch((error: unknown) => this.#host.log.error({ err: error }, "the fleet did not start"));
  }

  /** Changes nothing unless the server takes the terms. Those with the present address need no server. */
  join(terms: FleetTerms): Promise<FleetStatus> {
    return this.#lanes.run("", async () => {
      const { addressOf, membershipOf, tryAddress } = await import("../fleet/membership.ts");
      const membership = membershipOf(terms);
      const old = this.#fleet;
      if (old && old.machine !== membership.name) {
        throw invalid(`This host has joined as ${old.machine}. To change its name, run \`hostler fleet leave\` first.`);
      }
      if (old && JSON.stringify(addressOf(old.membership)) === JSON.stringify(addressOf(membership))) {
        this.#store(membership);
        await old.change(membership);
        return old.status();
      }
      await tryAddress(addressOf(membership), !old);
      this.#store(membership);
      await old?.close();
      const fleet = await this.#seat(membership);
      await fleet.start();
      return fleet.status();
    });
  }

  leave(): Promise<ResultOf<"x-hostler/leaveFleet">> {
    return this.#lanes.run("", async () => {
      const fleet = this.#fleet;
      if (!fleet) throw notJoined();
      // A host that is killed half-way is then still a member, which offers nothing and can leave again.
      this.#store({ ...fleet.membership, offers: [] });
      const problem = await fleet.leave();
      this.#store(null);
      this.#set(undefined);
      return { name: fleet.machine, problem, unsent: fleet.status().unsent };
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#fleet?.close();
  }

  async #seat(membership: Membership): Promise<Fleet> {
    const { Fleet } = await import("../fleet/fleet.ts");
    if (this.#isClosed) throw invalid("The host is stopping.");
    const fleet = new Fleet(this.#host, membership, this.#switchboard());
    this.#set(fleet);
    return fleet;
  }

  #set(fleet: Fleet | undefined): void {
    this.#fleet = this.#host.fleet = this.#host.ledger.fleet = fleet;
  }

  #store(membership: Membership | null): void {
    const { ledger, store } = this.#host;
    ledger.transactDurably(() => store.facts.set(MEMBERSHIP_KEY, membership));
  }
}
