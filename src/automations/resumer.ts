// Resumes failed turns at a time that a person has asked for, such as when a vendor's usage limit resets.
import type { Host } from "../host/host.ts";
import { isArchived, setSessionMeta } from "../host/labels.ts";
import { resumeTurn } from "../host/turns.ts";
import { invalid } from "../protocol/errors.ts";
import { Meta } from "../protocol/extensions.ts";
import { isResumable } from "../protocol/reducers/index.ts";
import { resetTimeOf, turnError } from "../protocol/turns.ts";
import type { Chat } from "../store/records.ts";
import type { Resumption } from "../store/resumptions.ts";
import { Alarm } from "./alarm.ts";

/** The vendor's clock may be behind this one. */
const AFTER_RESET_MS = 30_000;

export class Resumer {
  readonly #host: Host;
  readonly #alarm: Alarm;

  constructor(host: Host) {
    this.#host = host;
    const nextMs = () => {
      const times = host.store.resumptions.all().map(({ atMs }) => atMs);
      return times.length > 0 ? Math.min(...times) : undefined;
    };
    this.#alarm = new Alarm(host, nextMs, () => this.review());
  }

  /** Returns the time. The default is just after the reset that the turn's error names. */
  plan(chat: Chat, at: string | undefined): string {
    const { store, ledger, clock } = this.#host;
    const turn = chat.state.activeTurn ? undefined : store.turns.last(chat.id);
    if (!chat.latest || !turn || !isResumable(turn)) {
      throw invalid("There is nothing to resume: that takes a chat whose last turn has failed.");
    }
    const time = at ?? resetTimeOf(turnError(turn));
    if (!time) throw invalid("The agent did not say when its limit resets. Name a time, as with --after 2h.");
    const atMs = Math.max(clock.now(), Date.parse(time) + (at ? 0 : AFTER_RESET_MS));
    const resumption = { chatId: chat.id, task: chat.latest.cause.task, turnId: turn.id, atMs };
    if (this.#hasMovedOn(resumption, chat)) {
      throw invalid("That chat is archived, or its task is stopped or paused, so it will not resume by itself.");
    }
    ledger.transact(() => {
      store.resumptions.save(resumption);
      this.#show(chat);
    });
    this.#alarm.set();
    return new Date(atMs).toISOString();
  }

  drop(chat: Chat): void {
    this.#host.ledger.transact(() => {
      this.#host.store.resumptions.remove(chat.id);
      this.#show(chat);
    });
  }

  /** Drops what is no longer wanted, and resumes what is due. */
  review(): void {
    const { store, ledger, clock } = this.#host;
    for (const resumption of store.resumptions.all()) {
      const chat = ledger.chat(resumption.chatId);
      if (this.#hasMovedOn(resumption, chat)) this.drop(chat);
      else if (resumption.atMs <= clock.now() && !chat.state.activeTurn) this.#resume(chat);
    }
    this.#alarm.set();
  }

  close(): void {
    this.#alarm.close();
  }

  /** A notice from a child that fails at the same limit is not the person's doing, so its turn is resumed instead. */
  #hasMovedOn({ task, turnId }: Resumption, chat: Chat): boolean {
    const { store } = this.#host;
    if (chat.latest?.cause.task !== task || store.tasks.get(task)?.state !== "active") return true;
    if (isArchived(this.#host, chat)) return true;
    if (chat.state.activeTurn) return chat.state.activeTurn.id === turnId;
    const last = store.turns.last(chat.id);
    return !last || !isResumable(last);
  }

  #resume(chat: Chat): void {
    const host = this.#host;
    host.ledger.transact(() => {
      this.drop(chat);
      const last = host.store.turns.last(chat.id);
      if (last) resumeTurn(host, host.ledger.chat(chat.id), last.id);
    });
  }

  #show({ sessionId }: Chat): void {
    const { store, ledger } = this.#host;
    const times = store.resumptions.all().flatMap(({ chatId, atMs }) => {
      const chat = ledger.chat(chatId);
      return chat.sessionId === sessionId ? [[chat.uri, new Date(atMs).toISOString()] as const] : [];
    });
    setSessionMeta(this.#host, sessionId, Meta.resumeAt, times.length > 0 ? Object.fromEntries(times) : undefined);
  }
}
