// Keeps a record here of each session elsewhere, so that lists, targets and assignments need not know the difference.
import { disposeChat } from "../host/chats.ts";
import type { Host } from "../host/host.ts";
import { disposeSession } from "../host/sessions.ts";
import { channelExists } from "../host/snapshots.ts";
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import type { ChatId, SessionId } from "../protocol/identity.ts";
import type { Session } from "../store/records.ts";
import type { ChatCard, SessionCard } from "./cards.ts";
import type { Remotes } from "./remotes.ts";
import { Slices } from "./slices.ts";
import { chatIdOf, sessionIdOf, standInChat, standInSession } from "./stand-in-records.ts";

export class StandIns {
  readonly #host: Host;
  readonly #remotes: Remotes;
  readonly #slices: Slices;

  constructor(host: Host, remotes: Remotes) {
    this.#host = host;
    this.#remotes = remotes;
    this.#slices = new Slices(host);
  }

  /**
   * For a card in a letter or an answer. The board may be ahead of it, so a listed session only gains what it lacks.
   * Joins the open transaction, and throws if an id is not `machine`'s to use.
   */
  ensure(machine: string, card: SessionCard, { listed }: { listed: boolean }): Session {
    return this.#host.ledger.transact(() => {
      const old = this.#claim(machine, card);
      return this.#write(machine, card, { listed: listed || Boolean(old?.listed), keepsOld: Boolean(old?.listed) });
    });
  }

  /** What the board now says. No card means that the session was deleted, or is no longer offered. */
  follow(machine: string, id: SessionId, card: SessionCard | undefined): void {
    this.#slices.add(`follow ${machine} ${id}`, () => {
      if (!card) return this.#withdraw(machine, id);
      this.#claim(machine, card);
      const { id: written } = this.#write(machine, card, { listed: true, keepsOld: false });
      if (!card.isPartial) this.#removeChatsNotIn(written, card);
    });
  }

  /** Tells clients that the machine's sessions can be reached again, or no longer. */
  announce(machine: string): void {
    const { ledger, store } = this.#host;
    this.#slices.add(`announce ${machine}`, () => {
      for (const id of store.sessions.standIns(machine)) {
        this.#slices.add(`show ${id}`, () => {
          const session = ledger.findSession(id);
          if (!session?.listed) return;
          const { status, activity = "", project, chats, _meta } = ledger.summarize(session);
          const changes = { status, activity, project, chats, _meta };
          ledger.notify({ method: "root/sessionSummaryChanged", params: { session: session.uri, changes } });
        });
      }
    });
  }

  /** A project of this host's has turned out to have that remote. */
  link(remote: string): void {
    const { ledger, store } = this.#host;
    this.#slices.add(`link ${remote}`, () => {
      const project = this.#remotes.projectWith(remote);
      if (project === undefined) return;
      for (const id of store.sessions.standInsOutside(project, remote)) {
        this.#slices.add(`link ${id}`, () => ledger.findSession(id) && ledger.updateSession(id, { project }));
      }
    });
  }

  /** Those of one machine, or of all. Whoever gave one of them work is told. */
  remove(machine?: string): Promise<void> {
    const { ledger, store } = this.#host;
    this.#slices.add(`remove ${machine}`, () => {
      for (const id of store.sessions.standIns(machine)) {
        this.#slices.add(`remove ${id}`, () => {
          const session = ledger.findSession(id);
          if (session) disposeSession(this.#host, session);
        });
      }
    });
    return this.#slices.done();
  }

  close(): void {
    this.#slices.close();
  }

  /** Returns its stand-in, if it has one. An id stays with whoever had it first. */
  #claim(machine: string, card: SessionCard): Session | undefined {
    const { ledger } = this.#host;
    const id = sessionIdOf(card);
    const old = ledger.findSession(id);
    const isOwn = old ? old.machine === machine && old.uri === card.uri : this.#isFree(machine, id, card.uri);
    const ownsChats = card.chats.every((each) => {
      const chatId = chatIdOf(each);
      const chat = ledger.findChat(chatId);
      return chat ? chat.sessionId === id && chat.uri === each.uri : this.#isFree(machine, chatId, each.uri);
    });
    if (isOwn && ownsChats) return old;
    throw new ProtocolError(ErrorCode.alreadyExists, `${machine} gave a session an id that another already has.`);
  }

  /** Nor may it be the start of another's id, by which people name that one. */
  #isFree(machine: string, id: string, uri: string): boolean {
    const { ledger, store } = this.#host;
    if (ledger.findSession(id as SessionId) ?? ledger.findChat(id as ChatId)) return false;
    const similar = store.chats.withIdPrefix(id, 2);
    return !channelExists(this.#host, uri) && similar.every((each) => ledger.findChat(each)?.machine === machine);
  }

  #write(machine: string, card: SessionCard, { listed, keepsOld }: { listed: boolean; keepsOld: boolean }): Session {
    const { ledger } = this.#host;
    const id = sessionIdOf(card);
    const old = ledger.findSession(id);
    const project = card.remote === undefined ? undefined : this.#remotes.projectWith(card.remote);
    const session = { ...standInSession(machine, card, project, old), listed };
    if (!old) ledger.addSession(session);
    else if (!keepsOld && differ(old, session)) ledger.updateSession(id, session);
    for (const each of card.chats) {
      const oldChat = ledger.findChat(chatIdOf(each));
      const chat = standInChat(machine, id, { ...each, ancestors: this.#lineageOf(each) }, oldChat);
      if (!oldChat) ledger.addChat(chat);
      else if (!keepsOld && differ(oldChat, chat)) ledger.updateChat(chat.id, chat);
    }
    return ledger.session(id);
  }

  /** A card has aliases for private chats, so the lineage of the nearest ancestor that is known here goes first. */
  #lineageOf({ ancestors }: ChatCard): ChatId[] {
    const known = ancestors.map((id) => this.#host.ledger.findChat(id)).findLast(Boolean);
    return known ? [...known.ancestors, ...ancestors.slice(ancestors.indexOf(known.id))] : ancestors;
  }

  #removeChatsNotIn(id: SessionId, card: SessionCard): void {
    const kept = new Set(card.chats.map(chatIdOf));
    for (const chat of this.#host.store.chats.inSession(id)) {
      if (!kept.has(chat) && !this.#hasOpenWork(chat)) disposeChat(this.#host, chat);
    }
  }

  #withdraw(machine: string, id: SessionId): void {
    const { ledger, store } = this.#host;
    const session = ledger.findSession(id);
    if (session?.machine !== machine) return;
    // A letter will still say how that work ended.
    if (store.chats.inSession(id).some((chat) => this.#hasOpenWork(chat))) ledger.updateSession(id, { listed: false });
    else disposeSession(this.#host, session);
  }

  #hasOpenWork(chat: ChatId): boolean {
    const { assignments } = this.#host.store;
    return assignments.givenTo(chat).length + assignments.givenBy(chat).length > 0;
  }
}

/** Each new line reports the whole board again, and most of it is as it was. */
const differ = (a: object, b: object): boolean => JSON.stringify(a) !== JSON.stringify(b);
