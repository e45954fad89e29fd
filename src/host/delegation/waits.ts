import { invalid } from "../../protocol/errors.ts";
import type { ChatPhase } from "../../protocol/extensions.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Chat, Outcome } from "../../store/records.ts";
import { deferred } from "../deferred.ts";
import type { Host } from "../host.ts";
import { linkTo, titleOf } from "../targets.ts";
import { runningTurn } from "../turns.ts";
import { closeAssignment, unreportedWork } from "./assignments.ts";
import type { Ending } from "./errands-route.ts";
import { withdrawNotices } from "./notices.ts";
import { outcomeOf, phaseElsewhere, unfinishedPhase } from "./outcomes.ts";
import { delegatedBy, isFinished, isHeldBack, isLive, liveMessages, reachable } from "./progress.ts";

export interface WaitRequest {
  targets: ChatId[];
  mode: "any" | "all";
  timeoutMs: number;
}

export interface WaitReport {
  /** `message`: one has come for the caller. `circle`: a target has come to depend on the caller. */
  reason: "finished" | "timeout" | "message" | "circle" | "turnEnded";
  chats: ({ link: string; title: string; phase: ChatPhase | "deleted" } & Partial<Omit<Outcome, "phase">>)[];
}

interface Wait extends WaitRequest {
  caller: ChatId;
  turnId: string;
  /** Kept from the start, since a target may be deleted meanwhile. */
  names: { link: string; title: string }[];
  /** What the machines of the stand-ins among the targets have said, once those have finished. */
  endings: Map<ChatId, Ending>;
  end(report: WaitReport): void;
}

/** The chats that are blocked until others finish. A wait lasts only as long as its turn, so none is stored. */
export class Waits {
  readonly #host: Host;
  readonly #open = new Set<Wait>();
  /** The messages that have already cut a wait of the running turn short. Each does so once. */
  readonly #heard = new Map<ChatId, Set<string>>();

  constructor(host: Host) {
    this.#host = host;
  }

  isWaiting(chat: ChatId): boolean {
    return this.#targetsOf(chat).length > 0;
  }

  isWaitingFor(chat: ChatId, target: ChatId): boolean {
    return this.#targetsOf(chat).includes(target);
  }

  guardCircle(caller: Chat, target: Chat): void {
    if (caller.id === target.id) throw invalid("That is the current chat, which cannot finish while it waits.");
    if (!this.#dependsOn(target.id, caller.id)) return;
    throw invalid(
      `${linkTo(this.#host, target)} cannot finish until this chat has, so waiting for it would close a circle of waits. ` +
        "End your turn instead: any answer will start your next one.",
    );
  }

  /** A wait that `signal` ends reports nothing, so the notices still come. */
  begin(caller: Chat, request: WaitRequest, signal?: AbortSignal): Promise<WaitReport> {
    const host = this.#host;
    const { turn, cause } = runningTurn(caller);
    const report = deferred<WaitReport>();
    const names = request.targets.map((id) => {
      const chat = host.ledger.findChat(id);
      return chat ? { link: linkTo(host, chat), title: titleOf(host, chat) } : { link: id, title: "" };
    });
    const wait: Wait = {
      ...request,
      caller: caller.id,
      turnId: turn.id,
      names,
      endings: new Map(),
      end: report.resolve,
    };
    const stopTimer = host.clock.after(request.timeoutMs, () => {
      host.ledger.guarded(() => host.ledger.transact(() => this.#end(wait, "timeout")));
    });
    this.#open.add(wait);
    signal?.addEventListener("abort", () => this.#abandon(wait));
    const watches = host.ledger.transact(() => {
      host.scheduler.wake(caller.id);
      host.scheduler.wakeTask(cause.task); // its slot is free now
      return request.targets.flatMap((id) => this.#watchStandIn(wait, caller, id) ?? []);
    });
    return report.promise.finally(() => [stopTimer, ...watches].forEach((stop) => stop()));
  }

  /** The other chats that must finish before this one can, however indirectly. */
  awaitedBy(chat: ChatId): Set<ChatId> {
    const host = this.#host;
    const elsewhere = (id: ChatId) => (host.fleet && host.ledger.findChat(id)?.standing?.awaits) ?? [];
    const found = reachable(chat, (id) => [...delegatedBy(host, id), ...this.#targetsOf(id), ...elsewhere(id)]);
    found.delete(chat);
    return found;
  }

  /** Ends the waits that a change to these chats has settled. */
  review(changed: Set<ChatId>): void {
    for (const wait of this.#open) {
      if (!changed.has(wait.caller) && !wait.targets.some((id) => changed.has(id))) continue;
      const caller = this.#stillWaiting(wait);
      const reason = caller && this.#reasonToEnd(wait, caller);
      if (reason) this.#end(wait, reason);
    }
  }

  withdraw(chat: ChatId): void {
    this.#heard.delete(chat);
    for (const wait of this.#open) if (wait.caller === chat) this.#abandon(wait);
  }

  #watchStandIn(wait: Wait, caller: Chat, id: ChatId): (() => void) | undefined {
    const { fleet, ledger, scheduler } = this.#host;
    const target = ledger.findChat(id);
    if (!target?.machine) return undefined;
    return fleet?.errands.watch(caller, target, (ending) => {
      wait.endings.set(id, ending);
      scheduler.wake(caller.id);
    });
  }

  #abandon(wait: Wait): void {
    if (this.#open.delete(wait)) wait.end({ reason: "turnEnded", chats: [] });
  }

  #reasonToEnd({ targets, mode, endings }: Wait, caller: Chat): WaitReport["reason"] | undefined {
    const unfinished = targets.filter((id) => {
      const chat = this.#host.ledger.findChat(id);
      return chat && (chat.machine ? !endings.has(id) : !isFinished(this.#host, chat));
    });
    if (unfinished.length <= (mode === "all" ? 0 : targets.length - 1)) return "finished";
    if (this.#hearNewMessages(caller)) return "message";
    return unfinished.some((id) => this.#dependsOn(id, caller.id)) ? "circle" : undefined;
  }

  #hearNewMessages(caller: Chat): boolean {
    const heard = this.#heard.get(caller.id) ?? new Set();
    const ids = [...liveMessages(this.#host, caller)].flatMap(({ id, notice }) =>
      notice || heard.has(id) ? [] : [id],
    );
    // After the commit, so that every parallel wait of the turn hears them.
    if (ids.length > 0) this.#host.ledger.afterCommit(() => this.#heard.set(caller.id, new Set([...heard, ...ids])));
    return ids.length > 0;
  }

  #end(wait: Wait, reason: WaitReport["reason"]): void {
    const host = this.#host;
    const caller = this.#stillWaiting(wait);
    if (!caller) return;
    this.#open.delete(wait);
    const chats = wait.targets.map((id, index) => ({
      link: "",
      title: "",
      ...wait.names[index],
      ...this.#report(caller, id, wait.endings.get(id)),
    }));
    host.scheduler.announce(runningTurn(caller).cause.task);
    host.ledger.afterCommit(() => wait.end({ reason, chats }));
  }

  /** What a wait has reported is not told again in a notice. */
  #report(caller: Chat, id: ChatId, ending: Ending | undefined): Outcome | { phase: ChatPhase | "deleted" } {
    const host = this.#host;
    const chat = host.ledger.findChat(id);
    const phase = chat && !ending && (chat.machine ? phaseElsewhere(chat) : unfinishedPhase(host, chat));
    if (phase) return { phase };
    const owed = unreportedWork(host, "givenBy", caller.id).filter(({ to }) => to === id);
    if (chat && owed.some((work) => work.state === "open" && isHeldBack(chat, work))) {
      return { phase: "needsPerson" };
    }
    // Its notice may be in the inbox, held back at a limit, or not made yet.
    withdrawNotices(host, caller.id, id);
    for (const work of owed) {
      if (isLive(host, work) && (!ending || work.ending)) closeAssignment(host, { ...work, wasReported: true });
    }
    if (ending || !chat) return ending ?? { phase: "deleted" };
    return outcomeOf(host, chat, host.store.assignments.between(runningTurn(caller).cause.task, caller.id, id).at(-1));
  }

  #stillWaiting({ caller, turnId }: Wait): Chat | undefined {
    const chat = this.#host.ledger.findChat(caller);
    return chat?.state.activeTurn?.id === turnId ? chat : undefined;
  }

  #dependsOn(chat: ChatId, other: ChatId): boolean {
    return this.awaitedBy(chat).has(other);
  }

  #targetsOf(chat: ChatId): ChatId[] {
    return [...this.#open].flatMap((wait) => (wait.caller === chat && this.#stillWaiting(wait) ? wait.targets : []));
  }
}
