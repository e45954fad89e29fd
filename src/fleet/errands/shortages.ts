// What a machine does when its share of a task is spent, though the task as a whole has some left.
import { deferred } from "../../host/deferred.ts";
import { goOn } from "../../host/delegation/control.ts";
import { Shortage } from "../../host/delegation/errands-route.ts";
import { cutOff, pauseIfSpent } from "../../host/delegation/limits.ts";
import { updateTask } from "../../host/delegation/tasks.ts";
import type { Host } from "../../host/host.ts";
import { remark, runningTurn } from "../../host/turns.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { Chat, Task } from "../../store/records.ts";
import type { Resource } from "../../store/sharing.ts";
import type { Fleet } from "../fleet.ts";
import { CAPS } from "./amounts.ts";
import { exhaustedOf, headroomOf, isHeld, isHome, lacksSlot } from "./usage.ts";

/** How long turns go on while more of a cap is on its way. Cutting one off for a round trip would cost far more. */
const GRACE_MS = 3000;

type Counter = keyof Task["used"];

interface BlockedCall {
  task: TaskId;
  counter: Counter;
  chat: ChatId;
  turnId: string;
  release: () => void;
}

export class Shortages {
  readonly #fleet: Fleet;
  readonly #host: Host;
  readonly #calls = new Set<BlockedCall>();
  readonly #graces = new Map<TaskId, { isOver: boolean; stop: () => void }>();

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#host = fleet.host;
  }

  countOf(task: Task, counter: Counter, caller: Chat): number {
    if (exhaustedOf(task).includes(counter)) return Math.max(task.used[counter], task.limits[counter]);
    if (headroomOf(this.#host, task)[counter] >= 1) return task.used[counter];
    throw new Shortage((signal) => this.#block(task, counter, caller, signal));
  }

  pauseIfShort(task: Task): boolean {
    const cap = this.#spentCap(task);
    if (!cap) return false;
    const lenders = lendersOf(task, cap);
    if (lenders.some((each) => this.#fleet.isReachable(each)) && !this.#graceOf(task.id).isOver) return false;
    updateTask(this.#host, task.id, (old) => ({ ...old, state: "short" }));
    cutOff(this.#host, task.id, explain(cap === "tokens" ? "tokens" : "cost", lenders));
    return true;
  }

  /** For when this machine's share may have grown. */
  relieve(id: TaskId): void {
    const task = this.#host.store.tasks.get(id);
    if (!task || this.#spentCap(task)) return;
    this.#endGrace(id);
    if (task.state === "short") goOn(this.#host, id);
  }

  /** Lets the calls go on that can, and returns what this machine cannot go on without. */
  review(task: Task): Resource[] {
    const host = this.#host;
    const wants = new Set<Resource>(lacksSlot(host, task.id) ? ["running"] : []);
    for (const call of this.#calls) {
      if (call.task !== task.id) continue;
      const isOver = host.ledger.findChat(call.chat)?.state.activeTurn?.id !== call.turnId;
      const isSettled = !task.share || exhaustedOf(task).includes(call.counter);
      if (isOver || isSettled || headroomOf(host, task)[call.counter] >= 1) host.ledger.afterCommit(call.release);
      if (!isOver && !isSettled) wants.add(call.counter);
    }
    return [...wants];
  }

  close(): void {
    for (const id of this.#graces.keys()) this.#endGrace(id);
    for (const { release } of this.#calls) release();
  }

  async #block(task: Task, counter: Counter, caller: Chat, signal?: AbortSignal): Promise<void> {
    const { ledger, scheduler } = this.#host;
    const { promise, resolve } = deferred<void>();
    const call = { task: task.id, counter, chat: caller.id, turnId: runningTurn(caller).turn.id, release: resolve };
    signal?.addEventListener("abort", () => resolve());
    this.#calls.add(call);
    try {
      const lenders = lendersOf(task, counter);
      if (!lenders.some((each) => this.#fleet.isReachable(each))) {
        remark(this.#host, caller.id, explain(counter === "created" ? "new chats" : counter, lenders));
      }
      ledger.transact(() => scheduler.announce(task.id));
      await promise;
    } finally {
      this.#calls.delete(call);
    }
  }

  /** At home, a cap that the whole task has reached is the ordinary kind. */
  #spentCap(task: Task): Resource | undefined {
    if (!task.share || (task.limits.tokens ?? task.limits.costUsd) === undefined) return undefined;
    const headroom = headroomOf(this.#host, task);
    return CAPS.find((cap) => headroom[cap] <= 0 && (isHeld(task) || !exhaustedOf(task).includes(cap)));
  }

  #graceOf(id: TaskId): { isOver: boolean } {
    const { clock, ledger, store } = this.#host;
    const expire = () => {
      if (store.turns.runningChats(id).length === 0) return this.#endGrace(id);
      grace.isOver = true;
      ledger.transact(() => pauseIfSpent(this.#host, id));
    };
    const grace = this.#graces.get(id) ?? { isOver: false, stop: clock.after(GRACE_MS, () => ledger.guarded(expire)) };
    this.#graces.set(id, grace);
    return grace;
  }

  #endGrace(id: TaskId): void {
    this.#graces.get(id)?.stop();
    this.#graces.delete(id);
  }
}

/** The machines that have the rest. */
function lendersOf(task: Task, resource: Resource): string[] {
  if (isHeld(task)) return [task.share.home];
  return isHome(task) ? task.share.holders.flatMap(({ machine, left }) => (left[resource] > 0 ? machine : [])) : [];
}

const explain = (what: string, lenders: string[]): string =>
  `This machine has used its share of the task's limit on ${what}. The work goes on by itself once it hears from ${lenders.join(" or ")}.`;
