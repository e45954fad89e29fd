// Delegation between this host's chats and those of other machines.
import type { CalledOff, Ending, ErrandsRoute, RemoteChild } from "../../host/delegation/errands-route.ts";
import type { TaskEvent } from "../../protocol/extensions.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { Assignment, Chat, Delivery, Task } from "../../store/records.ts";
import type { Fleet, FleetPart } from "../fleet.ts";
import { machineOfStandIn } from "../stand-in-records.ts";
import { Giving } from "./giving.ts";
import { isSettled } from "./home.ts";
import { CALL_OFF, TAKE_BACK, WATCH, WORK } from "./letters.ts";
import { Reporting } from "./reporting.ts";
import { Shares } from "./shares.ts";
import { Taking } from "./taking.ts";
import { headroomOf, isHome } from "./usage.ts";
import { Watching } from "./watching.ts";

export class Errands implements ErrandsRoute, FleetPart {
  readonly #fleet: Fleet;
  readonly #shares: Shares;
  readonly #watching: Watching;
  readonly #giving: Giving;
  readonly #reporting: Reporting;

  constructor(fleet: Fleet) {
    this.#fleet = fleet;
    this.#shares = new Shares(fleet);
    this.#watching = new Watching(fleet);
    this.#giving = new Giving(fleet, this.#shares, this.#watching);
    this.#reporting = new Reporting(fleet);
    const taking = new Taking(fleet, this.#shares);
    fleet.carrier.mail.on(WORK, {
      receive: (work, from) => taking.take(work, from),
      returned: (work, by, reason) => this.#giving.refused(work, by, reason),
    });
    fleet.carrier.mail.on(WATCH, {
      receive: (watch, from) => this.#reporting.watch(watch, from),
      returned: (watch, by, reason) => this.#watching.refused(watch, by, reason),
    });
  }

  addChild(parent: Chat, child: RemoteChild): Chat {
    return this.#giving.addChild(parent, child);
  }

  guardMessage(caller: Chat, target: Chat): void {
    this.#giving.guardMessage(caller, target);
  }

  give(caller: Chat, delivery: Delivery, how: { isFirst: boolean; notify: boolean }): void {
    this.#giving.give(caller, delivery, how);
  }

  takeBack({ id, to }: Assignment): void {
    const { carrier, host } = this.#fleet;
    carrier.mail.post(machineOfStandIn(host.ledger.chat(to)), TAKE_BACK, { id, chat: to });
  }

  callOff(top: Chat, which: CalledOff): void {
    this.#fleet.carrier.mail.post(machineOfStandIn(top), CALL_OFF, { top: top.id, which });
  }

  ended(work: Assignment, ending?: Ending): void {
    this.#reporting.ended(work, ending);
  }

  watch(caller: Chat, target: Chat, hear: (ending: Ending) => void): () => void {
    return this.#watching.watch(caller, target.id, machineOfStandIn(target), hear);
  }

  review(chats: Set<ChatId>): void {
    this.#reporting.review(chats);
  }

  taskChanged(task: TaskId): void {
    this.#shares.taskChanged(task);
  }

  countOf(task: Task, counter: keyof Task["used"], caller: Chat): number {
    return this.#shares.shortages.countOf(task, counter, caller);
  }

  hasSlot(task: Task): boolean {
    return headroomOf(this.#fleet.host, task).running >= 1;
  }

  pauseIfShort(task: Task): boolean {
    return this.#shares.shortages.pauseIfShort(task);
  }

  isQuietElsewhere(task: Task): boolean {
    return !isHome(task) || isSettled(task);
  }

  timelines(task: Task): Promise<TaskEvent[]> {
    return this.#shares.timelines(task);
  }

  offersChanged(): void {
    this.#shares.offersChanged();
  }

  leaving(): void {
    this.#shares.part();
  }

  machineLeft(machine: string): void {
    this.#shares.part(machine);
    this.#reporting.machineLeft(machine);
  }

  close(): void {
    this.#shares.shortages.close();
  }
}
