import type { ChatId, TaskId } from "../protocol/identity.ts";
import type { Chat, Delivery } from "../store/records.ts";
import { hasFreeSlot, pauseIfSpent } from "./delegation/limits.ts";
import { reportProgress } from "./delegation/notices.ts";
import { chatsDependingOn, liveMessages, nextMessage } from "./delegation/progress.ts";
import type { Host } from "./host.ts";
import { absorb, startFromInbox } from "./inbox.ts";
import { runningTurn } from "./turns.ts";

/**
 * Draws the consequences of a change within its own transaction: owed notices are sent, waits end and
 * queued messages start. So no crash can fall between a cause and its effect.
 */
export class Scheduler {
  readonly #host: Host;
  readonly #woken = new Set<ChatId>();
  readonly #announced = new Set<TaskId>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Says that a chat may now have something to run or to report, and announces `task`. Needless calls do no harm. */
  wake(chat: ChatId, task?: TaskId): void {
    this.#woken.add(chat);
    if (task) this.#announced.add(task);
    this.#host.ledger.transact(this.#join);
  }

  /** Says that a chat's running turn may have begun, or ceased, to need a person. */
  wakeTurn(chat: ChatId): void {
    this.wake(chat, runningTurn(this.#host.ledger.chat(chat)).cause.task);
  }

  /** Says that a task may have room for another turn. */
  wakeTask(task: TaskId): void {
    for (const chat of this.#host.store.inbox.waitingChats(task)) this.wake(chat);
    this.announce(task);
  }

  /** Tells clients that a task has changed, once for each commit. */
  announce(task: TaskId): void {
    this.#announced.add(task);
    this.#host.ledger.transact(this.#join);
  }

  /** Call it yourself only to see the consequences before the transaction ends. */
  readonly advance = (): void => {
    const host = this.#host;
    while (this.#woken.size > 0) {
      // Every notice first, so that those of one moment arrive as one turn.
      for (const id of this.#report()) {
        const chat = host.ledger.findChat(id);
        if (chat) this.#runNext(chat);
      }
    }
    for (const task of this.#announced) {
      host.ledger.notify({ method: "x-hostler/taskChanged", params: { task } });
      for (const feature of host.features) feature.taskChanged?.(task);
      host.fleet?.errands.taskChanged(task);
    }
    this.#announced.clear();
  };

  readonly #join = (): void => {
    this.#host.ledger.beforeCommit(this.advance);
    this.#host.ledger.afterRollback(this.#forget);
  };

  /** Otherwise a chat that made one transaction fail would be woken in the next, which may be anybody's. */
  readonly #forget = (): void => {
    this.#woken.clear();
    this.#announced.clear();
  };

  /** Returns the chats that were woken, on the way too. */
  #report(): Set<ChatId> {
    const host = this.#host;
    const reported = new Set<ChatId>();
    // A set's iterator also visits what is added on the way.
    for (const id of this.#woken) {
      this.#woken.delete(id);
      reported.add(id);
      const affected = chatsDependingOn(host, id);
      reportProgress(host, affected);
      host.waits.review(affected);
      host.fleet?.errands.review(affected);
    }
    return reported;
  }

  #runNext(chat: Chat): void {
    const host = this.#host;
    const next = nextMessage(host, chat);
    if (!next || next.inFlight) return;
    if (chat.state.activeTurn) {
      if ((next.kind === "steering" || next.displaced) && host.runners.canSteer(chat.id)) this.#steer(next);
    } else if (chat.handOver) {
      host.ledger.afterCommit(() => void host.handOvers.takeBack(chat.id)); // which wakes it
    } else if (pauseIfSpent(host, next.cause.task)) {
      this.wake(chat.id);
    } else if (hasFreeSlot(host, next.cause.task)) {
      this.#syncIfItWaited(next);
      startFromInbox(host, [next, ...noticesBehind(next, liveMessages(host, chat))]);
      this.wake(chat.id); // whoever waits on it has news
    }
  }

  /** A power cut could otherwise keep the commit that stored a message, and lose the one that started it. */
  #syncIfItWaited({ chatId, id }: Delivery): void {
    const { ledger } = this.#host;
    const { queuedMessages = [], steeringMessage } = ledger.chatBefore(chatId)?.state ?? {};
    if (steeringMessage?.id === id || queuedMessages.some((each) => each.id === id)) ledger.requireSync();
  }

  /** Marked first, so that after a crash it counts as part of the cut-off turn and does not run again. */
  #steer(delivery: Delivery): void {
    const host = this.#host;
    const { ledger, store } = host;
    this.#syncIfItWaited(delivery);
    store.inbox.save({ ...delivery, inFlight: true });
    const settle = (taken: boolean) => {
      const current = store.inbox.get(delivery.chatId, delivery.id);
      if (!current) return;
      if (taken) return absorb(host, current);
      store.inbox.save({ ...current, inFlight: false });
      this.wake(delivery.chatId);
    };
    ledger.afterCommit(() => host.runners.steer(delivery, (taken) => ledger.transact(() => settle(taken))));
  }
}

/** Those that directly follow `first` in `messages`, and share its turn. */
function* noticesBehind(first: Delivery, messages: Iterable<Delivery>): Generator<Delivery> {
  for (const message of messages) {
    if (!areNoticesOfOneTask(first, message)) return;
    if (message.id !== first.id) yield message;
  }
}

function areNoticesOfOneTask(a: Delivery, b: Delivery): boolean {
  return a.sender.kind === "host" && b.sender.kind === "host" && a.cause.task === b.cause.task;
}
