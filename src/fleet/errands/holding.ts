// A host that works on another's task: it follows the home's orders, keeps within its share, and accounts for it.
import { goOn, stopTask } from "../../host/delegation/control.ts";
import { pauseAt, showLimit } from "../../host/delegation/limits.ts";
import { isQuiet, phaseOfMember, shownState } from "../../host/delegation/task-view.ts";
import { NOTHING_SPENT, updateTask, withTerms } from "../../host/delegation/tasks.ts";
import type { Host } from "../../host/host.ts";
import { sessionOf } from "../../host/targets.ts";
import { invalid } from "../../protocol/errors.ts";
import { exceedsLevel } from "../../protocol/extensions.ts";
import type { TaskId } from "../../protocol/identity.ts";
import { sameJson } from "../../protocol/json.ts";
import type { HeldShare, Orders, Resource, Traffic } from "../../store/sharing.ts";
import type { Fleet } from "../fleet.ts";
import { publicLimit } from "../private-chats.ts";
import { amountsOf, isNothing, minus, NOTHING, plus, withTraffic } from "./amounts.ts";
import { ACCOUNT, type Account, type Terms } from "./letters.ts";
import { type HeldTask, isHeld, usedOf } from "./usage.ts";

export class Holding {
  readonly #fleet: Fleet;
  readonly #host: Host;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#host = fleet.host;
  }

  /** For a task that is new here. It can do nothing until the home has given it a share. */
  open({ task: id, root, home, round, orders }: Terms): void {
    const share: HeldShare = {
      role: "holder",
      home,
      orders,
      round,
      supply: { recalled: [], exhausted: [] },
      ceiling: NOTHING,
      reported: { used: NOTHING, status: "" },
      traffic: [],
    };
    const blank = { id, root, used: { created: 0, messages: 0 }, spending: NOTHING_SPENT, share };
    this.#host.store.tasks.save({ ...blank, ...orders, grantLevel: this.#withinOffer(orders) });
  }

  receive({ task: id, round, orders, grant }: Terms, from: string): void {
    const host = this.#host;
    const old = host.store.tasks.get(id);
    if (!isHeld(old) || old.share.home !== from || !grant) throw invalid("That machine has no part in the task.");
    const { amounts, ...supply } = grant;
    const share = { ...old.share, supply, ceiling: plus(old.share.ceiling, amounts) };
    const isNews = round > share.round;
    host.store.tasks.save({ ...old, share: isNews ? { ...share, round, orders } : share });
    if (isNews) this.#follow(old, orders);
    host.scheduler.wakeTask(id);
  }

  /** For a letter of work to a third machine, or to the home. */
  termsOf({ id, root, share: { home, round, orders } }: HeldTask): Terms {
    return { task: id, home, root, round, orders };
  }

  count({ id }: HeldTask, traffic: Traffic): void {
    updateTask(this.#host, id, (task) =>
      isHeld(task) ? { ...task, share: { ...task.share, traffic: withTraffic(task.share.traffic, traffic) } } : task,
    );
  }

  /** Tells the home what has changed, and returns whether the task is quiet here. */
  update(task: HeldTask, wants: Resource[]): boolean {
    const host = this.#host;
    const { id, share } = task;
    const used = usedOf(host, task);
    const status = {
      round: share.round,
      isQuiet: isQuiet(host, task, host.store.tasks.members(id)),
      wants,
      dissent: dissentOf(this.#fleet, task),
      costUnknown: task.spending.costUnknown,
    };
    const ceiling = amountsOf((each) => {
      if (status.isQuiet) return used[each];
      const kept = share.supply.recalled.includes(each) ? used[each] + Number(wants.includes(each)) : Infinity;
      return Math.min(share.ceiling[each], kept);
    });
    const changes = {
      spent: minus(used, share.reported.used),
      returned: minus(share.ceiling, ceiling),
      traffic: share.traffic,
      members: this.#changedMembers(id),
    };
    const reported = { used, status: JSON.stringify(status) };
    const isSame = isNothing(changes.spent) && isNothing(changes.returned) && reported.status === share.reported.status;
    if (isSame && changes.traffic.length + changes.members.length === 0) return status.isQuiet;
    host.store.tasks.save({ ...task, share: { ...share, ceiling, reported, traffic: [] } });
    this.#fleet.carrier.mail.post(share.home, ACCOUNT, { task: id, ...status, ...changes });
    return status.isQuiet;
  }

  /** For when this machine may offer less than it did. */
  lowerGrant(task: HeldTask): void {
    const grantLevel = this.#withinOffer(task);
    if (grantLevel !== task.grantLevel) this.#host.store.tasks.save({ ...task, grantLevel });
  }

  /** Nobody is left to keep its limits, so it ends here. */
  abandon(id: TaskId): void {
    if (!isHeld(this.#host.store.tasks.get(id))) return;
    stopTask(this.#host, id);
    updateTask(this.#host, id, (task) => ({ ...task, share: undefined }));
  }

  #follow(old: HeldTask, orders: Orders): void {
    const host = this.#host;
    const { id } = old;
    const { state, limits, allowDelegation, startedAt, limitReached } = orders;
    const terms = { limits, allowDelegation, grantLevel: this.#withinOffer(orders) };
    updateTask(host, id, (task) => ({ ...withTerms(task, terms), startedAt: startedAt ?? task.startedAt }));
    if (state === "stopped") return stopTask(host, id);
    if (state === "paused" && limitReached) return pauseAt(host, { ...limitReached, task: id });
    if (old.state === "stopped" && old.share.orders.state !== "stopped") return; // the home has yet to hear of it
    showLimit(host, id, limitReached);
    goOn(host, id);
  }

  /** A person elsewhere can grant no more here than this machine offers. */
  #withinOffer({ grantLevel }: Pick<Orders, "grantLevel">): Orders["grantLevel"] {
    const { level } = this.#fleet.offers;
    return grantLevel && exceedsLevel(grantLevel, level) ? level : grantLevel;
  }

  /** Notes them as reported. A chat in a project that is not offered stays unknown, but for what it spends. */
  #changedMembers(task: TaskId): Account["members"] {
    const host = this.#host;
    const { directory, offers } = this.#fleet;
    return host.store.tasks.members(task).flatMap((member) => {
      const { chatId, broughtBy, spending } = member;
      const chat = host.ledger.chat(chatId);
      if (!offers.allows(chat, "read")) return [];
      const phase = phaseOfMember(host, task, member);
      if (sameJson(member.reported, { phase, spending })) return [];
      host.store.tasks.saveMember(task, { ...member, reported: { phase, spending } });
      const card = member.reported ? undefined : directory.describe(sessionOf(host, chat), chat);
      return [{ chatId, broughtBy, phase, spending, card }];
    });
  }
}

function dissentOf({ host, offers }: Fleet, task: HeldTask): Account["dissent"] {
  const { limitReached } = task;
  const { orders } = task.share;
  const own = shownState(task);
  if (own === orders.state && (!limitReached || orders.limitReached)) return undefined;
  const members = host.store.tasks.members(task.id).map(({ chatId }) => host.ledger.chat(chatId));
  const isAllOffered = members.every((chat) => chat.machine || offers.allows(chat, "read"));
  return { state: own, limitReached: isAllOffered ? limitReached : publicLimit(limitReached) };
}
