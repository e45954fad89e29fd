import type { TurnSettings } from "../../agents/agent.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Delivery } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { Runner } from "./runner.ts";
import { WarmUps } from "./warm-ups.ts";

/** One runner for each chat that has a turn running or a conversation open. Call the verbs only after a commit. */
export class Runners {
  readonly warmUps: WarmUps;
  readonly #host: Host;
  readonly #runners = new Map<ChatId, Runner>();
  #closed = false;

  constructor(host: Host) {
    this.#host = host;
    this.warmUps = new WarmUps(host);
  }

  /** Makes the runtime do what the chat's state now says: stop a turn that has ended, and run one that has begun. */
  follow(chat: ChatId): void {
    if (this.#host.ledger.findChat(chat)?.state.activeTurn) this.#ensure(chat);
    this.#runners.get(chat)?.follow();
  }

  /** Once the chat is idle, opens its conversation without a turn, or reopens one that no longer suits it. */
  async connect(chat: ChatId, guess?: TurnSettings): Promise<void> {
    this.#ensure(chat);
    await this.#runners.get(chat)?.connect(guess);
  }

  /** Closes the chat's conversation as soon as it is idle. The next turn opens whichever the chat then names. */
  reset(chat: ChatId): void {
    this.#runners.get(chat)?.reset();
  }

  /** As `reset`, and resolves once the runtime has left the chat. A feature's turn hooks must not await it. */
  async stop(chat: ChatId): Promise<void> {
    await this.#runners.get(chat)?.stop();
  }

  stopSubagents(chat: ChatId): void {
    if (this.expectsTurn(chat)) this.reset(chat);
  }

  /** For a chat that is held. Its background commands are spared if the cancel of its turn ends every subagent. */
  stopSubagentsAfterCancel(chat: ChatId): void {
    this.#runners.get(chat)?.stopSubagentsAfterCancel();
  }

  /** Whether the runtime is still at work for a chat whose turn has ended, and is likely to start another. */
  expectsTurn(chat: ChatId): boolean {
    return this.#runners.get(chat)?.expectsTurn ?? false;
  }

  /** True also while it is too early to know. */
  canSteer(chat: ChatId): boolean {
    return this.#runners.get(chat)?.canSteer ?? true;
  }

  steer(delivery: Delivery, settle: (taken: boolean) => void): void {
    const attempt = this.#runners.get(delivery.chatId)?.steer(delivery) ?? Promise.resolve(false);
    void attempt.then((taken) => this.#closed || this.#host.ledger.guarded(() => settle(taken)));
  }

  /** Stops every runtime, and records nothing of how their turns end. */
  cutOff(): void {
    for (const runner of this.#runners.values()) runner.cutOff();
  }

  async close(): Promise<void> {
    this.#closed = true;
    const runners = [...this.#runners.values()];
    this.#runners.clear();
    await Promise.all(runners.map((runner) => runner.close()));
  }

  #ensure(chat: ChatId): void {
    if (this.#closed || this.#runners.has(chat)) return;
    this.#runners.set(chat, new Runner(this.#host, chat, () => this.#runners.delete(chat)));
  }
}
