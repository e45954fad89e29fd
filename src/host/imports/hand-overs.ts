import { invalid, messageOf } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import { within } from "../clock.ts";
import type { Feature } from "../feature.ts";
import type { Host } from "../host.ts";
import { Lanes } from "../lanes.ts";
import { CLI_TURNS_MISSING } from "../turns.ts";
import type { CaughtUp } from "./catch-up.ts";

const loadWork = () => import("./catch-up.ts");

/** Says when a chat that is out with its runtime's own CLI is read. It starts no turn here until it is taken back. */
export class HandOvers implements Feature {
  readonly #host: Host;
  readonly #lanes = new Lanes();
  readonly #closing = new AbortController();
  /** The chats that are being read because a client has opened them. */
  readonly #opening = new Set<ChatId>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Notes where the conversation stands. One that is out already keeps its first mark. */
  begin(id: ChatId, handle: string): Promise<void> {
    const host = this.#host;
    return this.#lanes.run(id, async () => {
      const { markHandOver, countEarlierTurns } = await loadWork();
      refuseRunning(host.ledger.chat(id));
      // Two processes must not write one conversation, and the next turn here has to read what the CLI has added.
      await host.runners.stop(id);
      const chat = host.ledger.chat(id);
      refuseRunning(chat);
      if (chat.handOver) return;
      host.ledger.transactDurably(() => markHandOver(host, chat, handle));
      // The time alone tells most of what the count would.
      await this.#inTime((signal) => countEarlierTurns(host, id, signal)).catch((err: unknown) => this.#warn(err, id));
    });
  }

  /** Shows what the CLI has added so far. The chat stays out with it. */
  catchUp(id: ChatId): Promise<CaughtUp> {
    return this.#lanes.run(id, () => this.#read(id));
  }

  opened({ id, handOver }: Chat): void {
    if (!handOver || this.#opening.has(id)) return;
    this.#opening.add(id);
    void this.catchUp(id)
      .catch((err: unknown) => this.#warn(err, id))
      .finally(() => this.#opening.delete(id));
  }

  /** Catches up, and lets the chat run again whether or not that worked. Never rejects. */
  takeBack(id: ChatId): Promise<void> {
    const { ledger, runners, scheduler } = this.#host;
    const isOut = () => !this.#closing.signal.aborted && ledger.findChat(id)?.handOver !== undefined;
    const job = async () => {
      if (!isOut()) return;
      const remarkDue = await this.#read(id).then(
        ({ rewound }) => rewound,
        (error: unknown) => {
          this.#warn(error, id);
          return `${CLI_TURNS_MISSING} ${messageOf(error)}`;
        },
      );
      if (!isOut()) return;
      ledger.transact(() => {
        ledger.updateChat(id, { handOver: undefined, remarkDue });
        ledger.afterCommit(() => runners.reset(id));
        scheduler.wake(id);
      });
    };
    return this.#lanes.run(id, job).catch((err: unknown) => this.#warn(err, id));
  }

  async close(): Promise<void> {
    this.#closing.abort();
  }

  #read(id: ChatId): Promise<CaughtUp> {
    return this.#inTime(async (signal) => (await loadWork()).catchUp(this.#host, id, signal));
  }

  #inTime<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { clock, timeouts } = this.#host;
    const late = new AbortController();
    return within(
      clock,
      timeouts.startSeconds * 1000,
      work(AbortSignal.any([late.signal, this.#closing.signal])),
      () => {
        late.abort();
        throw invalid(`The conversation could not be read within ${timeouts.startSeconds} seconds.`);
      },
    );
  }

  #warn(err: unknown, chat: ChatId): void {
    if (this.#closing.signal.aborted) return;
    this.#host.log.warn({ err, chat }, "a chat's turns in its CLI could not be read");
  }
}

export function refuseRunning({ state }: Chat): void {
  if (state.activeTurn) throw invalid("That chat has a turn running. Wait for it, or cancel it, first.");
}
