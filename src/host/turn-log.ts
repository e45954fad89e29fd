import type { ActionOf } from "../protocol/actions.ts";
import type { AgentId, ChatId } from "../protocol/identity.ts";
import type { Host } from "./host.ts";

const OUTCOMES = {
  "chat/turnComplete": "completed",
  "chat/turnCancelled": "cancelled",
  "chat/error": "failed",
} as const;

type Ending = keyof typeof OUTCOMES;

/** Logs and counts turns, by their ids and never by their words. It is told in the transaction, and writes after it. */
export class TurnLog {
  /** Of the turns that have ended since the host started. */
  readonly counts = new Map<AgentId, Record<(typeof OUTCOMES)[Ending], number>>();
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  started(chat: ChatId, turn: string): void {
    const facts = this.#facts(chat, turn);
    this.#host.ledger.afterCommit(() => this.#host.log.info(facts, "a turn started"));
  }

  ended(chat: ChatId, end: ActionOf<Ending>): void {
    const facts = this.#facts(chat, end.turnId);
    const outcome = OUTCOMES[end.type];
    const errorType = end.type === "chat/error" ? end.part.error.errorType : undefined;
    this.#host.ledger.afterCommit(() => {
      const counts = this.counts.get(facts.agent) ?? { completed: 0, cancelled: 0, failed: 0 };
      counts[outcome]++;
      this.counts.set(facts.agent, counts);
      const entry = { ...facts, outcome, durationMs: end.duration, errorType };
      this.#host.log[errorType ? "warn" : "info"](entry, "a turn ended");
    });
  }

  #facts(chat: ChatId, turn: string) {
    const { sessionId: session, latest } = this.#host.ledger.chat(chat);
    const { agent } = this.#host.ledger.session(session);
    return { agent, session, chat, turn, task: latest?.cause.task, sender: latest?.sender.kind };
  }
}
