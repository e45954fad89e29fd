// The host where a task began: it owns the task's counters, and gives other machines shares of its limits.
import { isDeepStrictEqual } from "node:util";
import { stopTask } from "../../host/delegation/control.ts";
import { pauseAt, pauseIfCapped, reportLimit } from "../../host/delegation/limits.ts";
import { addSpending } from "../../host/delegation/spending.ts";
import { shownState } from "../../host/delegation/task-view.ts";
import { getTask, joinTask, updateTask } from "../../host/delegation/tasks.ts";
import type { Host } from "../../host/host.ts";
import { invalid } from "../../protocol/errors.ts";
import type { TaskId } from "../../protocol/identity.ts";
import { sameJson } from "../../protocol/json.ts";
import type { Task } from "../../store/records.ts";
import type { Amounts, Holder, HomeShare, Orders, Resource, Traffic } from "../../store/sharing.ts";
import type { Fleet } from "../fleet.ts";
import { publicLimit } from "../private-chats.ts";
import { amountsOf, apportion, isCap, isNothing, minus, NOTHING, plus, RESOURCES, withTraffic } from "./amounts.ts";
import { type Account, TERMS, type Terms } from "./letters.ts";
import { exhaustedOf, type HomeTask, isHome, usedOf } from "./usage.ts";

export class Home {
  readonly #fleet: Fleet;
  readonly #host: Host;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#host = fleet.host;
  }

  /** For a letter of work, which takes a share with it so that the work can start at once. */
  termsFor(task: Task, machine: string, wants: Resource[]): Terms {
    const blank: HomeShare = { role: "home", orders: ordersOf(task), round: 0, holders: [], underWay: [] };
    const share = withHolder(isHome(task) ? task.share : blank, machine, (holder) => ({
      ...holder,
      isQuiet: false,
      wants: [...new Set([...holder.wants, "running" as const])],
    }));
    const underWay = withTraffic(share.underWay, { from: this.#fleet.machine, to: machine, count: 1 });
    const letters = this.#settle({ ...task, share: { ...share, underWay } }, wants, machine);
    for (const [to, terms] of letters) if (to !== machine) this.#fleet.carrier.mail.post(to, TERMS, terms);
    const terms = letters.get(machine);
    if (!terms) throw new Error(`${machine} got no terms.`);
    return terms;
  }

  /** Tells each holder what has changed for it. `wants` is what this machine cannot go on without. */
  update(task: HomeTask, wants: Resource[]): void {
    for (const [to, terms] of this.#settle(task, wants)) this.#fleet.carrier.mail.post(to, TERMS, terms);
  }

  count(task: HomeTask, traffic: Traffic): void {
    this.#change(task.id, (share) => ({ ...share, underWay: withTraffic(share.underWay, traffic) }));
  }

  /** The work that carried these terms was refused. The holder is sent others, to learn whether it has the task. */
  unsend(terms: Terms, machine: string): void {
    this.#change(terms.task, (share) => {
      const underWay = withTraffic(share.underWay, { from: this.#fleet.machine, to: machine, count: -1 });
      return withHolder({ ...share, underWay }, machine, (holder) => ({ ...without(terms, holder), told: undefined }));
    });
  }

  /**
   * It does not have the task, so it is offered no more: each offer would come back and prompt the next. If work that
   * is on its way brings the task there, its first account says what it wants.
   */
  refused(terms: Terms, machine: string): void {
    const idle = { isQuiet: true, wants: [], running: 0, round: terms.round };
    this.#change(terms.task, (share) =>
      withHolder(share, machine, (holder) => ({ ...without(terms, holder), ...idle })),
    );
  }

  /** It has nothing of the task, so its share is free again. One that has `left` the fleet gets no more letters. */
  release(id: TaskId, machine: string, { left = false } = {}): void {
    this.#change(id, (share) => ({
      ...share,
      holders: share.holders.filter((holder) => holder.machine !== machine),
      underWay: share.underWay.filter(({ from, to }) => !left || (from !== machine && to !== machine)),
    }));
  }

  receive(account: Account, machine: string): void {
    const host = this.#host;
    const { task: id, spent, returned, round, isQuiet, wants, costUnknown } = account;
    if (!isHome(host.store.tasks.get(id))) throw invalid(`${this.#fleet.machine} no longer has that task.`);
    if (RESOURCES.some((each) => each !== "running" && spent[each] < 0)) throw invalid("Use cannot be taken back.");
    updateTask(host, id, (task) => ({
      ...task,
      used: { created: task.used.created + spent.created, messages: task.used.messages + spent.messages },
      spending: addSpending(task.spending, { ...spent, costUnknown }),
    }));
    const own = account.traffic.filter(({ from, to }) => from === machine || to === machine);
    this.#change(id, (share) =>
      withHolder({ ...share, underWay: own.reduce(withTraffic, share.underWay) }, machine, (holder) => ({
        ...holder,
        left: minus(holder.left, plus(spent, returned)),
        running: Math.max(0, holder.running + spent.running),
        round,
        isQuiet,
        wants,
      })),
    );
    for (const member of account.members) this.#showMember(id, member, machine);
    this.#adopt(account);
    if (!isQuiet) pauseIfCapped(host, getTask(host, id));
  }

  #showMember(task: TaskId, { card, ...member }: Account["members"][number], machine: string): void {
    const { ledger, store } = this.#host;
    // A card that is refused must not cost the account that it came with.
    if (card) ledger.guarded(() => this.#fleet.standIns.ensure(machine, card, { listed: false }));
    if (ledger.findChat(member.chatId)?.machine !== machine) return;
    joinTask(this.#host, task, member.chatId, member.broughtBy);
    store.tasks.saveMember(task, { ...member, broughtBy: store.tasks.member(task, member.chatId)?.broughtBy });
  }

  /** A limit that a holder has met, or a person's stop there, is the whole task's. */
  #adopt({ task: id, dissent, round }: Account): void {
    const host = this.#host;
    const task = host.store.tasks.get(id);
    if (!dissent || !isHome(task)) return;
    const { state, limitReached } = dissent;
    if (state === "stopped" && task.state !== "stopped") return stopTask(host, id);
    if (round !== task.share.round) return;
    // A person has resumed one of its turns.
    if (state === "active" && task.state === "stopped") updateTask(host, id, (old) => ({ ...old, state }));
    if (task.state === "stopped" || limitReached?.task !== id) return;
    if (state === "active") reportLimit(host, limitReached);
    else if (task.state !== "paused") pauseAt(host, limitReached);
  }

  #change(id: TaskId, change: (share: HomeShare) => HomeShare): void {
    const task = this.#host.store.tasks.get(id);
    if (!isHome(task)) return;
    this.#host.store.tasks.save({ ...task, share: change(task.share) });
    this.#host.scheduler.wakeTask(id);
  }

  /** Stores the new shares, and returns the terms that are to be sent: always those of `addressee`. */
  #settle(task: HomeTask, wants: Resource[], addressee?: string): Map<string, Terms> {
    const orders = ordersOf(task);
    const round = task.share.round + Number(!sameJson(orders, task.share.orders));
    const parts = this.#apportion(task, round, wants);
    const exhausted = exhaustedOf(task);
    const letters = new Map<string, Terms>();
    const holders = task.share.holders.map((holder, index): Holder => {
      const amounts = parts.giftOf(index);
      const left = plus(holder.left, amounts);
      const supply = { recalled: parts.recalled.filter((each) => left[each] > 0), exhausted };
      const told = { round, supply };
      if (holder.machine === addressee || !isNothing(amounts) || !isDeepStrictEqual(told, holder.told)) {
        const { id, root } = task;
        const grant = { amounts, ...supply };
        letters.set(holder.machine, { task: id, home: this.#fleet.machine, root, round, orders, grant });
      }
      return { ...holder, left, told };
    });
    if (letters.size > 0) this.#host.store.tasks.save({ ...task, share: { ...task.share, orders, round, holders } });
    return letters;
  }

  #apportion(task: HomeTask, round: number, wants: Resource[]) {
    const used = usedOf(this.#host, task);
    const isOn = ordersOf(task).state === "active";
    const parts = new Map(
      RESOURCES.flatMap((each) => {
        const limit = task.limits[each];
        if (!isOn || limit === undefined) return [];
        const claims = task.share.holders.map((holder) => ({
          left: holder.left[each],
          // New orders may have given it work again.
          isActive: !holder.isQuiet || holder.round !== round,
          wants: holder.wants.includes(each),
        }));
        const demand = { remaining: limit - used[each], isCap: isCap(each), homeWants: wants.includes(each), claims };
        return [[each, apportion(demand)] as const];
      }),
    );
    return {
      recalled: RESOURCES.filter((each) => parts.get(each)?.isRecalled),
      giftOf: (index: number): Amounts => amountsOf((each) => parts.get(each)?.gifts[index] ?? 0),
    };
  }
}

/** Every holder is quiet under the latest orders, and no work is on its way to any. */
export function isSettled(task: HomeTask): boolean {
  const { holders, underWay, round, orders } = task.share;
  const isAtRest = (holder: Holder) => holder.isQuiet && holder.round === round && sameJson(orders, ordersOf(task));
  return underWay.length === 0 && holders.every(isAtRest);
}

function ordersOf(task: Task): Orders {
  const { startedAt, limits, allowDelegation, grantLevel } = task;
  const limitReached = publicLimit(task.limitReached);
  return { state: shownState(task), startedAt, limits, allowDelegation, grantLevel, limitReached };
}

const without = ({ grant }: Terms, holder: Holder): Holder => ({
  ...holder,
  left: minus(holder.left, grant?.amounts ?? NOTHING),
});

function withHolder(share: HomeShare, machine: string, change: (holder: Holder) => Holder): HomeShare {
  const blank: Holder = { machine, left: NOTHING, running: 0, wants: [], isQuiet: false, round: share.round };
  const known = share.holders.some((holder) => holder.machine === machine) ? share.holders : [...share.holders, blank];
  return { ...share, holders: known.map((holder) => (holder.machine === machine ? change(holder) : holder)) };
}
