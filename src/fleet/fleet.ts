// One host's part in a fleet, from its start or joining until it stops or leaves.
import { selectionId } from "../agents/models/resolve.ts";
import { within } from "../host/clock.ts";
import type { FleetRoute, Place, Wish } from "../host/fleet-route.ts";
import type { Host } from "../host/host.ts";
import { ANY_MACHINE } from "../protocol/machines.ts";
import type { FleetStatus, MachineStatus } from "../protocol/requests/fleet.ts";
import type { Session } from "../store/records.ts";
import type { MachineCard } from "./cards.ts";
import { Carrier } from "./carrier/carrier.ts";
import { Directory, MACHINE_KEY, sessionKey } from "./directory.ts";
import { Errands } from "./errands/errands.ts";
import { Starts } from "./errands/starts.ts";
import { Leftovers } from "./leftovers.ts";
import { addressOf, explainFailure, type Membership } from "./membership.ts";
import { Offers } from "./offers.ts";
import { Placement } from "./placement.ts";
import { Relay } from "./relay/relay.ts";
import type { Switchboard } from "./relay/switchboard.ts";
import { unsentNotice } from "./relay/unsent.ts";
import { Remotes } from "./remotes.ts";
import { StandIns } from "./stand-ins.ts";

const FAREWELL_MS = 3000;
const FAREWELL_STEP_MS = 50;

/** The hooks that are not `close` run in a transaction. */
export interface FleetPart {
  offersChanged?(): void;
  /** This host is about to leave. Letters that are posted now have a few seconds to go out. */
  leaving?(): void;
  /** Its stand-ins are about to be removed. */
  machineLeft?(machine: string): void;
  close?(): void | Promise<void>;
}

export class Fleet implements FleetRoute {
  readonly host: Host;
  readonly machine: string;
  readonly offers: Offers;
  readonly remotes: Remotes;
  readonly standIns: StandIns;
  readonly directory: Directory;
  readonly carrier: Carrier;
  readonly relay: Relay;
  readonly leftovers: Leftovers;
  readonly errands: Errands;
  readonly starts: Starts;
  membership: Membership;
  readonly #placement = new Placement(this);
  readonly #parts: FleetPart[] = [];
  #isClosed = false;

  constructor(host: Host, membership: Membership, switchboard: Switchboard) {
    this.host = host;
    this.machine = membership.name;
    this.membership = membership;
    this.offers = new Offers(host, () => this.membership);
    this.remotes = new Remotes(host, (remote) => this.standIns.link(remote));
    this.standIns = new StandIns(host, this.remotes);
    this.directory = new Directory(this);
    this.carrier = new Carrier(host, addressOf(membership), this.directory);
    this.leftovers = new Leftovers(this);
    this.relay = new Relay(this, switchboard);
    this.#parts.push(this.relay);
    this.carrier.presence.onChange((machine) => this.standIns.announce(machine));
    this.errands = new Errands(this);
    this.#parts.push(this.errands);
    this.starts = new Starts(this);
    this.#parts.push(this.starts);
    // Ahead of the features that would take a stand-in's channels for their own, or make a worktree.
    host.features.unshift(this.relay, this.starts);
  }

  /** Resolves after the first try to connect, and goes on trying. */
  async start(): Promise<void> {
    await this.#readOffers();
    if (this.#isClosed) return;
    for (const project of this.host.store.sessions.projects()) this.remotes.note(project);
    this.host.catalog.refreshStale();
    await this.carrier.connect();
  }

  /** For new terms with the same address. */
  async change(membership: Membership): Promise<void> {
    const keys = this.directory.ownKeys();
    this.membership = membership;
    this.#tellParts((part) => part.offersChanged?.());
    await this.#readOffers();
    await this.#publish([...keys, ...this.directory.ownKeys()]);
  }

  answersTo(word: string): boolean {
    return [ANY_MACHINE, this.machine, ...this.membership.labels].includes(word.toLowerCase());
  }

  isReachable(machine: string): boolean {
    return this.carrier.presence.isReachable(machine);
  }

  loadOf(machine: string): number | undefined {
    return machine === this.machine ? this.host.ledger.runningChats().length : this.carrier.presence.loadOf(machine);
  }

  place(wish: Wish): Promise<Place | undefined> {
    return this.#placement.place(wish);
  }

  agentsChanged(): void {
    this.carrier.board.touch(MACHINE_KEY);
  }

  sessionChanged(before: Session | undefined, after: Session | undefined): void {
    if (after && !after.machine) this.remotes.note(after.project);
    const published = [before, after].find((each) => each?.listed && this.offers.covers(each));
    if (published) this.carrier.board.touch(sessionKey(published.id));
  }

  machineLeft(machine: string): void {
    this.#tellParts((part) => part.machineLeft?.(machine));
    // Afterwards, since removing a stand-in may write one more.
    void this.standIns.remove(machine).then(() => this.#isClosed || this.#dropLetters(machine));
  }

  status(): FleetStatus {
    const { problem, presence } = this.carrier;
    const others = [...this.directory.cards].sort(([a], [b]) => a.localeCompare(b));
    const shared = `Another host is connected as ${this.machine} too. Have one of them leave.`;
    return {
      url: this.membership.url,
      name: this.machine,
      problem: problem
        ? `Not connected. ${explainFailure(problem, addressOf(this.membership))}`
        : presence.isNameShared
          ? shared
          : undefined,
      unsent: unsentNotice(this.host),
      machines: [[this.machine, this.directory.ownCard()] as const, ...others].map((each) => this.#describe(...each)),
    };
  }

  /** Withdraws all that it published, and closes. Returns what the others could not be told. */
  async leave(): Promise<string | undefined> {
    const { clock, ledger, store } = this.host;
    const keys = this.directory.ownKeys();
    this.#tellParts((part) => part.leaving?.());
    this.membership = { ...this.membership, offers: [] };
    await this.#lettersGone();
    this.directory.isWithdrawn = true;
    await within(clock, FAREWELL_MS, this.#publish(keys), () => {});
    const wasConnected = this.carrier.problem === undefined;
    const waiting = store.letters.machines();
    await this.carrier.close();
    await this.standIns.remove();
    for (const machine of store.letters.machines()) this.#dropLetters(machine);
    ledger.transact(() => this.directory.forgetAll());
    await this.close();
    if (!wasConnected) {
      return "The server was away, so the others still list this machine, as unreachable. Join and leave again to mend that.";
    }
    return waiting.length > 0
      ? `Messages for ${waiting.join(", ")} may not have arrived, and were dropped.`
      : undefined;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.remotes.close();
    const { features } = this.host;
    for (const own of [this.relay, this.starts]) if (features.includes(own)) features.splice(features.indexOf(own), 1);
    await Promise.allSettled(this.#parts.map(async (part) => part.close?.()));
    await this.carrier.close();
    this.standIns.close();
  }

  #tellParts(tell: (part: FleetPart) => void): void {
    const { ledger } = this.host;
    for (const part of this.#parts) ledger.guarded(() => ledger.transact(() => tell(part)));
  }

  #dropLetters(machine: string): void {
    const { ledger, store } = this.host;
    if (this.isReachable(machine) && this.directory.cards.has(machine)) return; // it has joined again
    ledger.guarded(() => ledger.transact(() => store.letters.removeThrough(machine, Number.MAX_SAFE_INTEGER)));
  }

  async #readOffers(): Promise<void> {
    for (const project of this.offers.projects) await this.remotes.read(project);
  }

  #publish(keys: string[]): Promise<void> {
    for (const key of keys) this.carrier.board.touch(key);
    return this.carrier.board.flush();
  }

  async #lettersGone(): Promise<void> {
    const { clock, store } = this.host;
    const mayYetGo = () => store.letters.machines().some((machine) => this.isReachable(machine));
    for (let waitedMs = 0; waitedMs < FAREWELL_MS && mayYetGo(); waitedMs += FAREWELL_STEP_MS) {
      await new Promise<void>((resolve) => clock.after(FAREWELL_STEP_MS, resolve));
    }
  }

  #describe(name: string, { labels, level, agents, projects }: MachineCard): MachineStatus {
    const isLocal = name === this.machine;
    return {
      name,
      isLocal,
      isReachable: isLocal || this.isReachable(name),
      load: this.loadOf(name),
      lettersWaiting: this.host.store.letters.count(name) + this.relay.waitingFor(name),
      labels,
      level,
      agents: agents.map(({ models = [], ...agent }) => ({
        ...agent,
        models: models.map(({ name, efforts, isDefault, ...model }) => ({
          id: selectionId(model),
          name,
          efforts,
          isDefault,
        })),
      })),
      projects,
    };
  }
}
