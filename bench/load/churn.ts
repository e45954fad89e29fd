// A steady load: as many sessions and clients leave as arrive, so whatever grows under it is a leak.
import { setTimeout } from "node:timers/promises";
import { cancelTurn, type Client, prompt, replyText, ROOT_CHANNEL } from "../../src/client/index.ts";
import { connectTo, openSession, stallOn } from "./clients.ts";
import { type HostProcess, promptFor } from "./host-process.ts";

/** A turn takes about ten seconds. */
const WORK = { items: 2, itemBytes: 2000, deltas: 38, deltaBytes: 40, pauseMs: 250 };
const MOST_TURNS_IN_A_SESSION = 5;
const MEAN_VISIT_MS = 20_000;
const HANG_UP_MS = 500;
const CHATS_WATCHED = 3;

const upTo = (limit: number): number => Math.floor(Math.random() * limit);

export class Churn {
  readonly counts = { turns: 0, cancelled: 0, sessions: 0, connections: 0 };
  readonly errors: string[] = [];
  readonly #address: HostProcess["address"];
  readonly #signal: AbortSignal;
  readonly #liveChats = new Set<string>();
  #stalling = new AbortController();
  #measuring: Promise<unknown> | undefined;

  constructor(address: HostProcess["address"], signal: AbortSignal) {
    this.#address = address;
    this.#signal = signal;
  }

  /** Keeps one chat streaming, in one session after another. */
  async work(client: Client, folder: string): Promise<void> {
    await this.#pause(upTo(10_000));
    await this.#repeat(async () => {
      const { session, chat } = await openSession(client, folder);
      this.#liveChats.add(chat.uri);
      for (let left = 1 + upTo(MOST_TURNS_IN_A_SESSION); left > 0 && !this.#signal.aborted; left--) {
        const ended = prompt(client, chat, promptFor(WORK));
        const isCancelled = upTo(20) === 0;
        if (isCancelled) await cancelTurn(client, chat.uri, await chat.until(({ activeTurn }) => activeTurn));
        const turn = await ended;
        const isWhole = turn.state === "complete" && replyText(turn).length === WORK.deltas * WORK.deltaBytes;
        if (isCancelled ? turn.state !== "cancelled" : !isWhole) throw new Error(`Bad turn: ${JSON.stringify(turn)}`);
        this.counts[isCancelled ? "cancelled" : "turns"]++;
      }
      this.#liveChats.delete(chat.uri);
      await client.request("disposeSession", { channel: session.uri });
      for (const subscription of [chat, session]) subscription.close();
      this.counts.sessions++;
    });
  }

  /** One client after another connects, lists the sessions, follows a few chats and leaves. */
  watch(): Promise<void> {
    return this.#repeat(async () => {
      const client = await connectTo(this.#address);
      this.counts.connections++;
      if (upTo(5) === 0) await client.subscribe("root", ROOT_CHANNEL);
      await client.request("listSessions", { limit: 20 });
      const chats = [...this.#liveChats];
      const watched = chats.length > 0 ? Array.from({ length: CHATS_WATCHED }, () => chats[upTo(chats.length)]!) : [];
      await Promise.all(watched.map((uri) => this.#unlessGone(uri, client.subscribe("chat", uri))));
      await this.#pause(upTo(2 * MEAN_VISIT_MS));
      if (client.status !== "connected") throw new Error("The host dropped a client that was reading.");
      client.close();
    });
  }

  /** One client after another follows everything and reads nothing. */
  stall(): Promise<void> {
    return this.#repeat(async () => {
      const hangUp = await stallOn(this.#address, [ROOT_CHANNEL, ...this.#liveChats]);
      await this.#pause(MEAN_VISIT_MS + upTo(MEAN_VISIT_MS), AbortSignal.any([this.#signal, this.#stalling.signal]));
      hangUp();
      await this.#measuring;
    });
  }

  /** What the host holds for stalled readers comes and goes by tens of megabytes, which would hide a leak. */
  withoutStalled<Result>(measure: () => Promise<Result>): Promise<Result> {
    const result = setTimeout(HANG_UP_MS).then(measure);
    this.#measuring = result.catch(() => {});
    this.#stalling.abort();
    this.#stalling = new AbortController();
    return result;
  }

  async #unlessGone(chat: string, subscribing: Promise<unknown>): Promise<void> {
    await subscribing.catch((error) => {
      if (this.#liveChats.has(chat)) throw error;
    });
  }

  async #repeat(step: () => Promise<void>): Promise<void> {
    while (!this.#signal.aborted) {
      await step().catch((error) => {
        this.errors.push(String(error));
        return this.#pause(1000);
      });
    }
  }

  #pause(delayMs: number, signal = this.#signal): Promise<void> {
    return setTimeout(delayMs, undefined, { signal }).catch(() => {});
  }
}
