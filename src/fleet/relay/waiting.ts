// People's messages for a machine that is away. They are stored before they are acknowledged, and shown in the queue.
import type { Host } from "../../host/host.ts";
import type { ActionOf } from "../../protocol/actions.ts";
import { invalid } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import { MAX_QUEUED_BYTES, MAX_QUEUED_MESSAGES } from "../../protocol/limits.ts";
import type { Message } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";

const CHATS_KEY = "fleet.chatsWithWaitingMessages";

export type Prompt = ActionOf<"chat/turnStarted" | "chat/pendingMessageSet">;

export interface WaitingMessage {
  /** Of the turn or the message, by which the owner takes it only once. */
  id: string;
  message: Message;
  /** As it was dispatched, less its message. */
  action: object;
  clientName?: string;
  /** It may have reached the owner, so this host can no longer change it. */
  isSent?: boolean;
  /** Why the owner turned it down. It stays until a person edits or removes it. */
  refusal?: string;
}

type Place = Pick<Chat, "id" | "sessionId">;

export class Waiting {
  readonly #host: Host;
  /** So that a chat with none, as nearly all are, costs no query for each action. */
  readonly #chats: Set<ChatId>;

  constructor(host: Host) {
    this.#host = host;
    this.#chats = new Set(host.store.facts.get<ChatId[]>(CHATS_KEY));
  }

  in({ id, sessionId }: Place): WaitingMessage[] {
    return (this.#chats.has(id) && this.#documents.get(sessionId, id)) || [];
  }

  chatsOn(machine: string): Chat[] {
    const chats = [...this.#chats].flatMap((id) => this.#host.ledger.findChat(id) ?? []);
    return chats.filter((chat) => chat.machine === machine);
  }

  /** Adds it, or replaces the one with its id. Like `remove`, it belongs in a transaction. */
  put(chat: Place, waiting: WaitingMessage): void {
    const old = this.in(chat);
    const isNew = old.every(({ id }) => id !== waiting.id);
    const all = isNew ? [...old, waiting] : old.map((each) => (each.id === waiting.id ? waiting : each));
    if (!waiting.refusal && (all.length > MAX_QUEUED_MESSAGES || JSON.stringify(all).length > MAX_QUEUED_BYTES)) {
      throw invalid("That chat's machine is unreachable, and no more can wait for it. Send this when it is back.");
    }
    this.#save(chat, all);
  }

  /** Returns those that are to be sent, which is all but the refused. */
  markSent(chat: Place): WaitingMessage[] {
    const all = this.in(chat).map((each) => ({ ...each, isSent: !each.refusal }));
    this.#save(chat, all);
    return all.filter(({ isSent }) => isSent);
  }

  /** One message, or all. */
  remove(chat: Place, id?: string): void {
    const kept = id === undefined ? [] : this.in(chat).filter((each) => each.id !== id);
    if (this.#chats.has(chat.id)) this.#save(chat, kept);
  }

  get #documents() {
    return this.#host.store.documents<WaitingMessage[]>("waitingMessages");
  }

  #save({ id, sessionId }: Place, all: WaitingMessage[]): void {
    const { store, ledger } = this.#host;
    if (all.length > 0) {
      this.#documents.set(sessionId, id, all);
      this.#chats.add(id);
    } else {
      this.#documents.remove(sessionId, id);
      this.#chats.delete(id);
      ledger.afterRollback(() => this.#chats.add(id));
    }
    store.facts.set(CHATS_KEY, [...this.#chats]);
  }
}

export function toWaiting({ message, ...action }: Prompt, clientName: string | undefined): WaitingMessage {
  return { id: action.type === "chat/turnStarted" ? action.turnId : action.id, message, action, clientName };
}
