// Letters between hosts: stored before they are sent, and handled exactly once, in order, whoever is killed.
import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { clip } from "../../host/text.ts";
import { invalid, ProtocolError } from "../../protocol/errors.ts";
import { parseWith } from "../../protocol/schemas/parse.ts";
import { StorageError } from "../../store/faults.ts";
import { parseJson } from "./json.ts";
import { type Line, MAX_MESSAGE_BYTES } from "./line.ts";
import type { Kind, Live } from "./live.ts";
import { MAIL_STREAM, senderOf } from "./names.ts";
import { OutgoingMail, type SentLetter } from "./outgoing-mail.ts";
import type { Presence } from "./presence.ts";

/** One sync of the disk, and one confirmation, serve all the letters of this long. */
const CONFIRM_MS = 50;
const MAX_REASON = 4000;

const letterSchema = z.object({ seq: z.int(), after: z.int(), kind: z.string().max(100), body: z.unknown() });
const CONFIRMATION = { name: "confirmation", body: z.int() };
const RETURNED = { name: "returned", body: z.object({ kind: z.string(), body: z.unknown(), reason: z.string() }) };

/** Each runs in a transaction, together with the note that the letter has been handled. */
export interface LetterHandlers<Body> {
  /** If it throws, nothing is changed, and the letter goes back to its sender with the reason. */
  receive(body: Body, from: string): void;
  /** On the host that wrote it. */
  returned?(body: Body, by: string, reason: string): void;
}

export class Mail {
  readonly #host: Host;
  readonly #live: Live;
  readonly #outgoing: OutgoingMail;
  readonly #handlers = new Map<string, LetterHandlers<unknown>>();
  readonly #toConfirm = new Set<string>();
  #stopConfirming: (() => void) | undefined;

  constructor(host: Host, presence: Presence, live: Live) {
    this.#host = host;
    this.#live = live;
    this.#outgoing = new OutgoingMail(host, presence);
    live.hear(CONFIRMATION, (seq, from) => this.#outgoing.confirmed(from, seq));
    this.on(RETURNED, {
      receive: ({ kind, body, reason }, by) => this.#handlers.get(kind)?.returned?.(body, by, reason),
    });
  }

  /** Joins the open transaction. */
  post<Body>(to: string, kind: Kind<Body>, body: Body): void {
    if (!fits(body)) {
      throw invalid(`That is more than the ${MAX_MESSAGE_BYTES} bytes that a message to another machine may have.`);
    }
    this.#outgoing.post(to, kind, body);
  }

  on<Body>(kind: Kind<Body>, handlers: LetterHandlers<Body>): void {
    const checked = (body: unknown) => parseWith(() => kind.body, body, kind.name);
    this.#handlers.set(kind.name, {
      receive: (body, from) => handlers.receive(checked(body), from),
      returned: (body, by, reason) => handlers.returned?.(checked(body), by, reason),
    });
  }

  async attach(line: Line): Promise<void> {
    this.#outgoing.attach(line);
    const mailbox = await line.js.consumers.get(MAIL_STREAM, line.machine);
    const letters = await mailbox.consume({
      abort_on_missing_resource: true,
      callback: (message) => {
        const letter = letterSchema.safeParse(parseJson(message.data)).data;
        if (letter) this.#host.ledger.guarded(() => this.#receive(senderOf(message.subject), letter));
        // Even one that was not handled: its sender still has it.
        message.ack();
      },
    });
    void letters.closed().then((error) => line.fail(error));
    void line.closed.then(() => letters.stop());
  }

  detach(): void {
    this.#outgoing.detach();
    this.#stopConfirming?.();
    this.#stopConfirming = undefined;
  }

  #receive(from: string, { seq, after, kind, body }: SentLetter): void {
    const { ledger, store, log } = this.#host;
    const last = this.#lastFrom(from);
    if (after > last) return; // one before it was lost, and both will come again
    this.#confirmSoon(from);
    if (seq <= last) return;
    const settle = (work: () => void) =>
      ledger.transact(() => {
        work();
        store.facts.set(receivedKey(from), seq);
      });
    try {
      const handlers = this.#handlers.get(kind);
      if (!handlers) throw new Error(`There is no kind of letter named ${kind}.`);
      settle(() => handlers.receive(body, from));
    } catch (error) {
      if (error instanceof StorageError) throw error;
      const isRefusal = error instanceof ProtocolError;
      if (!isRefusal) log.error({ err: error, machine: from }, "a letter could not be handled");
      const reason = isRefusal ? error.message : "That machine could not handle it. Its log says why.";
      // With its reason, the largest letter is over the limit. Unless it is settled, no later one is handled.
      const returned = { kind, body, reason: clip(reason, MAX_REASON) };
      settle(() => kind === RETURNED.name || !fits(body) || this.#outgoing.post(from, RETURNED, returned));
    }
  }

  #confirmSoon(machine: string): void {
    const { clock, ledger, store } = this.#host;
    this.#toConfirm.add(machine);
    this.#stopConfirming ??= clock.after(CONFIRM_MS, () => {
      this.#stopConfirming = undefined;
      ledger.guarded(() => {
        // The sender is about to forget them, so they have to survive a power cut here.
        ledger.transactDurably(() => store.facts.set("fleet.confirmedAt", clock.now()));
        for (const each of this.#toConfirm) this.#live.tell(each, CONFIRMATION, this.#lastFrom(each));
        this.#toConfirm.clear();
      });
    });
  }

  #lastFrom(machine: string): number {
    return this.#host.store.facts.get<number>(receivedKey(machine)) ?? 0;
  }
}

const fits = (body: unknown): boolean => Buffer.byteLength(JSON.stringify(body ?? null)) <= MAX_MESSAGE_BYTES;

const receivedKey = (machine: string): string => `fleet.received.${machine}`;
