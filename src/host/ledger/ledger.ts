import type { Logger } from "pino";
import type { ActionOrigin, ChatAction, Envelope, SessionAction } from "../../protocol/actions.ts";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { type ChatId, ROOT_CHANNEL, type SessionId } from "../../protocol/identity.ts";
import { reduceSession } from "../../protocol/reducers/index.ts";
import type { SessionSummary } from "../../protocol/state.ts";
import { StorageError } from "../../store/faults.ts";
import type { Chat, Session } from "../../store/records.ts";
import type { Store } from "../../store/store.ts";
import type { Audience, Broadcast, RootNotification } from "../audience.ts";
import type { Clock } from "../clock.ts";
import { DeltaBuffer, type TextAction } from "./delta-buffer.ts";
import { loadChat, reduceAndRecord, saveChat, saveSession } from "./durable.ts";
import { mirrorIntoRoot, mirrorIntoSession } from "./mirror.ts";
import { asUnreachable, summarizeSession } from "./summaries.ts";
import { newTransaction, type Transaction } from "./transaction.ts";
import { TurnSizes } from "./turn-sizes.ts";

/** Sequence numbers are reserved in blocks, so that most commits need not store one. */
const SEQ_BLOCK = 100_000;
const SEQ_KEY = "reservedServerSeq";

/** What the write path needs of a fleet. */
interface FleetWatch {
  isReachable(machine: string): boolean;
  /** Called after the commit. */
  sessionChanged(before: Session | undefined, after: Session | undefined): void;
}

/**
 * The one write path: compute the next state, commit it, swap it into memory, broadcast it.
 * Every method that writes joins the open transaction, or else is one by itself.
 */
export class Ledger {
  fleet: FleetWatch | undefined;
  /** Called after each commit that adds to a turn past its limits. */
  onOverlongTurn: (chat: ChatId, turnId: string) => void = () => {};
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #audience: Audience;
  readonly #log: Logger;
  readonly #deltas: DeltaBuffer;
  readonly #turnSizes = new TurnSizes();
  /** Memory holds only chats with a running turn, and sessions with clients attached. The rest is a query away. */
  readonly #runningChats = new Map<ChatId, Chat>();
  readonly #attendedSessions = new Map<SessionId, Session>();
  #transaction: Transaction | undefined;
  #serverSeq: number;
  #reservedSeq: number;
  #activeSessions = 0;

  constructor(parts: { store: Store; clock: Clock; audience: Audience; log: Logger }) {
    this.#store = parts.store;
    this.#clock = parts.clock;
    this.#audience = parts.audience;
    this.#log = parts.log;
    this.#serverSeq = this.#reservedSeq = parts.store.facts.get<number>(SEQ_KEY) ?? 0;
    this.#deltas = new DeltaBuffer(parts.clock, () => this.guarded(() => this.flush()));
  }

  get serverSeq(): number {
    return this.#serverSeq;
  }

  /** How many sessions have a turn running. */
  get activeSessions(): number {
    return this.#activeSessions;
  }

  runningChats(): Chat[] {
    return [...this.#runningChats.values()];
  }

  attendedSessions(): Session[] {
    return [...this.#attendedSessions.values()];
  }

  findChat(id: ChatId): Chat | undefined {
    const change = this.#transaction?.chats.get(id);
    if (change) return change.after;
    const chat = this.#runningChats.get(id) ?? loadChat(this.#store, id);
    this.#transaction?.chats.set(id, { before: chat, after: chat });
    return chat;
  }

  findSession(id: SessionId): Session | undefined {
    const change = this.#transaction?.sessions.get(id);
    if (change) return change.after;
    const session = this.#attendedSessions.get(id) ?? this.#store.sessions.get(id);
    this.#transaction?.sessions.set(id, { before: session, after: session });
    return session;
  }

  chat(id: ChatId): Chat {
    return this.findChat(id) ?? gone(`chat ${id}`);
  }

  session(id: SessionId): Session {
    return this.findSession(id) ?? gone(`session ${id}`);
  }

  summarize(session: Session): SessionSummary {
    const summary = summarizeSession(session);
    const { machine } = session;
    return machine === undefined || this.fleet?.isReachable(machine) ? summary : asUnreachable(summary, machine);
  }

  addSession(session: Session): void {
    this.#within(({ sessions }) => {
      saveSession(this.#store, session);
      sessions.set(session.id, { before: undefined, after: session });
    });
  }

  addChat(chat: Chat): void {
    this.#within(({ chats }) => {
      this.#store.chats.save(chat);
      chats.set(chat.id, { before: undefined, after: chat });
    });
  }

  updateSession(id: SessionId, changes: Partial<Session>): void {
    this.#changeSession(id, (session) => ({ ...session, ...changes }));
  }

  updateChat(id: ChatId, changes: Partial<Chat>): void {
    this.#changeChat(id, (chat) => ({ ...chat, ...changes }));
  }

  removeSession(id: SessionId): void {
    this.#changeSession(id, ({ uri }) => {
      this.#store.sessions.remove(id);
      this.closeChannel(uri);
      return undefined;
    });
  }

  removeChat(id: ChatId): void {
    this.#changeChat(id, ({ uri }) => {
      this.#store.chats.remove(id);
      this.closeChannel(uri);
      return undefined;
    });
  }

  applyToSession(id: SessionId, action: SessionAction, origin?: ActionOrigin): void {
    this.#changeSession(id, (session) => {
      // A stand-in's channels carry its owner's actions, and no others.
      if (session.machine === undefined) this.publish({ channel: session.uri, action, origin });
      return { ...session, state: reduceSession(session.state, action) };
    });
  }

  applyToChat(id: ChatId, action: ChatAction, origin?: ActionOrigin): void {
    this.#changeChat(id, (chat) => {
      if (chat.machine === undefined) this.publish({ channel: chat.uri, action, origin });
      const state = reduceAndRecord(this.#store, chat, action, this.#clock.now());
      const turn = state.activeTurn;
      if (turn && this.#turnSizes.outgrows(chat.state.activeTurn, turn, action)) {
        this.afterCommit(() => this.onOverlongTurn(id, turn.id));
      }
      return { ...chat, state };
    });
  }

  /** Applies a delta a moment from now, merged with those that follow it. */
  stream(chat: Chat, action: TextAction): void {
    this.#deltas.add(chat.id, action, this.#audience.maxLatencyMs(chat.uri));
  }

  /** Commits the deltas that are being held. */
  flush(): void {
    const held = this.#deltas.take();
    if (held.length > 0) this.#commit(() => held.forEach(({ chat, action }) => this.applyToChat(chat, action)));
  }

  /** Numbers and sends an action that changes no stored state. */
  publish(envelope: Omit<Envelope<unknown>, "serverSeq">, only?: string): void {
    this.#within((transaction) => {
      transaction.broadcasts.push({
        kind: "action",
        envelope: { ...envelope, serverSeq: ++transaction.lastSeq },
        only,
      });
    });
  }

  /** Ends the subscriptions to a channel that no longer exists. */
  closeChannel(channel: string): void {
    this.#broadcast({ kind: "closed", channel });
  }

  notify(notification: RootNotification): void {
    this.#broadcast({ kind: "notification", ...notification });
  }

  /** Runs `step` last in this transaction, once however often it is asked for. */
  beforeCommit(step: () => void): void {
    this.#within((transaction) => transaction.beforeCommit.add(step));
  }

  /** For whatever a rollback could not undo, such as starting a process or answering an agent. */
  afterCommit(effect: () => void): void {
    this.#within((transaction) => transaction.afterCommit.push(effect));
  }

  afterRollback(undo: () => void): void {
    this.#within((transaction) => transaction.afterRollback.add(undo));
  }

  /** Does all of `work` or none of it. */
  transact<T>(work: () => T): T {
    return this.#within(work);
  }

  /** As `transact`, but nobody hears of it until it would survive a power cut. It cannot join a transaction. */
  transactDurably<T>(work: () => T): T {
    this.guarded(() => this.flush());
    return this.#commit(work, "synced");
  }

  /** For a transaction that turns out to start what must not run twice. It adds nothing to a durable one. */
  requireSync(): void {
    this.#within((transaction) => (transaction.needsSync = true));
  }

  /** As the open transaction found it. */
  chatBefore(id: ChatId): Chat | undefined {
    const chat = this.findChat(id);
    return this.#transaction ? this.#transaction.chats.get(id)?.before : chat;
  }

  /** For work that no caller awaits, where a throw would end the process and every other chat with it. */
  guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      // A fault of the machine is logged once, by whoever deals with it.
      if (!(error instanceof StorageError)) this.#log.error({ err: error }, "a change could not be stored");
    }
  }

  #within<T>(work: (transaction: Transaction) => T): T {
    if (this.#transaction) return work(this.#transaction);
    this.guarded(() => this.flush()); // text that came earlier must not be overtaken
    return this.#commit(work);
  }

  #commit<T>(work: (transaction: Transaction) => T, mode?: "synced"): T {
    const { database } = this.#store;
    const transaction = newTransaction(this.#serverSeq);
    const commit = () =>
      database.transaction(() => {
        const value = work(transaction);
        this.#prepare(transaction);
        return value;
      });
    let result: T;
    this.#transaction = transaction;
    try {
      result = mode === "synced" ? database.synced(commit) : commit();
    } catch (error) {
      for (const undo of transaction.afterRollback) undo();
      throw error;
    } finally {
      this.#transaction = undefined;
    }
    // If it fails, the fault stops every agent before this transaction's effects reach one.
    if (transaction.needsSync && mode !== "synced") this.guarded(() => database.sync());
    this.#swapIn(transaction);
    this.#audience.send(transaction.broadcasts);
    for (const effect of transaction.afterCommit) this.guarded(effect);
    this.#announceActiveSessions(transaction);
    return result;
  }

  #prepare(transaction: Transaction): void {
    for (const step of transaction.beforeCommit) {
      transaction.beforeCommit.delete(step);
      step();
    }
    for (const { before, after } of transaction.chats.values()) {
      if (before === after) continue;
      mirrorIntoSession(this, before, after);
      if (after) saveChat(this.#store, before, after);
    }
    for (const { before, after } of transaction.sessions.values()) {
      if (before === after) continue;
      mirrorIntoRoot(this, before, after);
      if (after) saveSession(this.#store, after);
    }
    if (this.#reserves(transaction.lastSeq)) this.#store.facts.set(SEQ_KEY, transaction.lastSeq + SEQ_BLOCK);
  }

  /** While nothing can be stored, clients must still hear why. */
  #reserves(lastSeq: number): boolean {
    return lastSeq > this.#reservedSeq && !this.#store.database.fault;
  }

  #swapIn({ chats, sessions, lastSeq }: Transaction): void {
    for (const [id, { after }] of chats) {
      if (after?.state.activeTurn) this.#runningChats.set(id, after);
      else this.#runningChats.delete(id);
    }
    for (const [id, { before, after }] of sessions) {
      if (before !== after) this.fleet?.sessionChanged(before, after);
      if (after?.state.activeClients.length) this.#attendedSessions.set(id, after);
      else this.#attendedSessions.delete(id);
    }
    this.#serverSeq = lastSeq;
    if (this.#reserves(lastSeq)) this.#reservedSeq = lastSeq + SEQ_BLOCK;
  }

  #announceActiveSessions({ chats }: Transaction): void {
    if ([...chats.values()].every(({ before, after }) => !before?.state.activeTurn === !after?.state.activeTurn)) {
      return;
    }
    const activeSessions = new Set([...this.#runningChats.values()].map((chat) => chat.sessionId)).size;
    if (activeSessions === this.#activeSessions) return;
    this.#activeSessions = activeSessions;
    this.guarded(() => {
      this.publish({ channel: ROOT_CHANNEL, action: { type: "root/activeSessionsChanged", activeSessions } });
    });
  }

  #broadcast(broadcast: Broadcast): void {
    this.#within((transaction) => transaction.broadcasts.push(broadcast));
  }

  #changeChat(id: ChatId, change: (chat: Chat) => Chat | undefined): void {
    this.#within(({ chats }) => {
      const after = change(this.chat(id));
      chats.set(id, { before: chats.get(id)?.before, after });
    });
  }

  #changeSession(id: SessionId, change: (session: Session) => Session | undefined): void {
    this.#within(({ sessions }) => {
      const after = change(this.session(id));
      sessions.set(id, { before: sessions.get(id)?.before, after });
    });
  }
}

function gone(what: string): never {
  throw new ProtocolError(ErrorCode.sessionNotFound, `There is no ${what}. It may have been deleted.`);
}
