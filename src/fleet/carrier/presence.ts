// Which other hosts can be reached now. NATS 2.9 cannot expire a key, so each host beats.
import type { Clock } from "../../host/clock.ts";
import { fieldsOf } from "../../protocol/json.ts";
import { parseJson } from "./json.ts";
import type { Line } from "./line.ts";
import { senderOf, subjects } from "./names.ts";

const BEAT_MS = 2000;
const SILENCE_MS = 10_000;
/** Many hosts appear at once when the server comes back, and one beat greets them all. */
const GREETING_MS = 10;

interface Peer {
  line: string;
  load: number;
  stopWaiting: () => void;
}

export class Presence {
  /** Another host is beating under this one's name. */
  isNameShared = false;
  readonly #clock: Clock;
  readonly #load: () => number;
  readonly #peers = new Map<string, Peer>();
  readonly #listeners: ((machine: string, isReachable: boolean) => void)[] = [];
  #line: Line | undefined;
  #stopBeating = () => {};

  constructor(clock: Clock, load: () => number) {
    this.#clock = clock;
    this.#load = load;
  }

  isReachable(machine: string): boolean {
    return this.#peers.has(machine);
  }

  /** How many turns it was running at its last beat. Absent while it cannot be reached. */
  loadOf(machine: string): number | undefined {
    return this.#peers.get(machine)?.load;
  }

  /** A host from which something may have been lost is reported as gone, and then as back. */
  onChange(listener: (machine: string, isReachable: boolean) => void): void {
    this.#listeners.push(listener);
  }

  attach(line: Line): void {
    this.#line = line;
    this.isNameShared = false;
    line.nats.subscribe(subjects.beat("*"), {
      callback: (error, message) =>
        error ? line.fail(error) : this.#heardBeat(senderOf(message.subject), message.data),
    });
    this.#beatIn(0);
  }

  detach(): void {
    this.#stopBeating();
    this.#line = undefined;
    for (const machine of this.#peers.keys()) this.lose(machine);
  }

  /** Spares the others the wait for its silence. */
  sayGoodbye(): void {
    this.#publish({});
  }

  /** Any message shows that its sender is there. */
  heard(machine: string, line: string, load?: number): void {
    if (this.#peers.get(machine)?.line !== line) this.lose(machine);
    const known = this.#peers.get(machine);
    if (known && load === undefined) return;
    known?.stopWaiting();
    const stopWaiting = this.#clock.after(SILENCE_MS, () => this.lose(machine));
    this.#peers.set(machine, { line, load: load ?? 0, stopWaiting });
    if (known) return;
    this.#beatIn(GREETING_MS);
    for (const listener of this.#listeners) listener(machine, true);
  }

  lose(machine: string): void {
    this.#peers.get(machine)?.stopWaiting();
    if (this.#peers.delete(machine)) for (const listener of this.#listeners) listener(machine, false);
  }

  #heardBeat(machine: string, data: Uint8Array): void {
    const { line, load } = fieldsOf(parseJson(data));
    if (machine === this.#line?.machine) this.isNameShared ||= line !== undefined && line !== this.#line.id;
    else if (typeof line === "string" && typeof load === "number") this.heard(machine, line, load);
    else this.lose(machine);
  }

  #beatIn(delayMs: number): void {
    this.#stopBeating();
    this.#stopBeating = this.#clock.after(delayMs, () => {
      this.#publish({ line: this.#line?.id, load: this.#load() });
      this.#beatIn(BEAT_MS);
    });
  }

  #publish(beat: object): void {
    const line = this.#line;
    if (line && !line.nats.isClosed()) line.nats.publish(subjects.beat(line.machine), JSON.stringify(beat));
  }
}
