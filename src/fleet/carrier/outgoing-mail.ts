// The sending half of the mail: a letter stays in the outbox, and is sent again, until its receiver confirms it.
import type { Host } from "../../host/host.ts";
import type { Letter } from "../../store/letters.ts";
import type { Line } from "./line.ts";
import type { Kind } from "./live.ts";
import { subjects } from "./names.ts";
import type { Presence } from "./presence.ts";

/** How many letters may be on their way to one machine. */
const WINDOW = 256;
const RESEND_MS = 5000;
const SEQ_KEY = "fleet.lastSeq";

/** `after` is the unconfirmed letter before it, or 0, which lets the receiver see a gap. */
export type SentLetter = Letter & { after: number };

export class OutgoingMail {
  readonly #host: Host;
  readonly #presence: Presence;
  /** For each machine, the letters that have been sent on this line and not confirmed. */
  readonly #flights = new Map<string, { seqs: number[]; stopTimer: () => void }>();
  #line: Line | undefined;

  constructor(host: Host, presence: Presence) {
    this.#host = host;
    this.#presence = presence;
    presence.onChange((machine, isReachable) => isReachable && this.#resend(machine));
  }

  attach(line: Line): void {
    this.#line = line;
    for (const machine of this.#host.store.letters.machines()) this.#resend(machine);
  }

  detach(): void {
    this.#line = undefined;
    for (const { stopTimer } of this.#flights.values()) stopTimer();
    this.#flights.clear();
  }

  /** Joins the open transaction. If that commits, `to` handles the letter exactly once, after all earlier ones. */
  post<Body>(to: string, { name }: Kind<Body>, body: Body): void {
    const { ledger, store, clock } = this.#host;
    ledger.transact(() => {
      // Tied to the time, so that a new or restored data folder goes on above what its receivers have seen.
      const seq = Math.max((store.facts.get<number>(SEQ_KEY) ?? 0) + 1, clock.now() * 1000);
      store.facts.set(SEQ_KEY, seq);
      store.letters.add(to, { seq, kind: name, body });
      ledger.afterCommit(() => this.#send(to));
    });
  }

  confirmed(machine: string, seq: number): void {
    this.#host.ledger.transact(() => this.#host.store.letters.removeThrough(machine, seq));
    const flight = this.#flights.get(machine);
    if (flight?.seqs[0] === undefined || flight.seqs[0] > seq) return;
    flight.stopTimer();
    flight.seqs = flight.seqs.filter((each) => each > seq);
    flight.stopTimer = this.#resendLater(machine);
    this.#send(machine);
  }

  #resend(machine: string): void {
    this.#flights.get(machine)?.stopTimer();
    this.#flights.delete(machine);
    this.#send(machine);
  }

  /** One that is away is sent everything again when it comes back. */
  #resendLater(machine: string): () => void {
    const { clock, ledger } = this.#host;
    return clock.after(RESEND_MS, () =>
      ledger.guarded(() => this.#presence.isReachable(machine) && this.#resend(machine)),
    );
  }

  #send(machine: string): void {
    const line = this.#line;
    if (!line || line.nats.isClosed()) return;
    const seqs = this.#flights.get(machine)?.seqs ?? [];
    const letters = this.#host.store.letters.after(machine, seqs.at(-1) ?? 0, WINDOW - seqs.length);
    if (letters.length > 0 && seqs.length === 0) {
      this.#flights.get(machine)?.stopTimer();
      this.#flights.set(machine, { seqs, stopTimer: this.#resendLater(machine) });
    }
    for (const letter of letters) {
      const sent: SentLetter = { ...letter, after: seqs.at(-1) ?? 0 };
      // The stream's own acknowledgement is not awaited: only the receiver's counts.
      line.nats.publish(subjects.mail(line.machine, machine), JSON.stringify(sent));
      seqs.push(letter.seq);
    }
  }
}
