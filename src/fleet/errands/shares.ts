// Keeps each task that spans machines within its limits, whether this host is its home or holds a share of it.
import { getTask, updateTask } from "../../host/delegation/tasks.ts";
import { timelineOf } from "../../host/delegation/timeline.ts";
import type { Host } from "../../host/host.ts";
import { chatAt } from "../../host/targets.ts";
import { invalid } from "../../protocol/errors.ts";
import type { TaskEvent } from "../../protocol/extensions.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { Task } from "../../store/records.ts";
import type { Traffic } from "../../store/sharing.ts";
import type { Fleet } from "../fleet.ts";
import { Holding } from "./holding.ts";
import { Home, isSettled } from "./home.ts";
import { ACCOUNT, RESIGN, TERMS, type Terms, TIMELINE } from "./letters.ts";
import { Shortages } from "./shortages.ts";
import { isHeld, isHome } from "./usage.ts";

const TIMELINE_MS = 2000;

export class Shares {
  readonly shortages: Shortages;
  readonly #fleet: Fleet;
  readonly #host: Host;
  readonly #home: Home;
  readonly #holding: Holding;
  /** The shared tasks that have work somewhere, each with its home if that is another machine. */
  readonly #busy = new Map<TaskId, string | undefined>();

  constructor(fleet: Fleet) {
    const { host, carrier } = fleet;
    this.#fleet = fleet;
    this.#host = host;
    this.#home = new Home(fleet);
    this.#holding = new Holding(fleet);
    this.shortages = new Shortages(fleet);
    carrier.mail.on(TERMS, {
      receive: (terms, from) => this.#follow(terms, from),
      returned: (terms, by) => {
        this.#home.refused(terms, by);
        this.shortages.relieve(terms.task);
      },
    });
    carrier.mail.on(ACCOUNT, {
      receive: (account, from) => {
        this.#home.receive(account, from);
        this.shortages.relieve(account.task);
      },
      returned: ({ task }, by) => this.#isHomeOf(task, by) && this.#holding.abandon(task),
    });
    carrier.mail.on(RESIGN, {
      receive: (task, from) => {
        this.#home.release(task, from);
        this.shortages.relieve(task);
      },
    });
    carrier.live.answer(TIMELINE, (task, from) =>
      this.#isHomeOf(task, from)
        ? timelineOf(host, task).events.filter(({ chat }) => fleet.offers.allows(chatAt(host, chat), "read"))
        : [],
    );
    // A task's view shows which of its machines can be reached.
    carrier.presence.onChange(() => {
      for (const task of this.#busy.keys()) host.ledger.guarded(() => host.scheduler.announce(task));
    });
  }

  /** For a letter of work that is about to be posted. */
  send(id: TaskId, to: string): Terms {
    const task = getTask(this.#host, id);
    if (!isHeld(task)) return this.#home.termsFor(task, to, this.shortages.review(task));
    this.#count(id, { from: this.#fleet.machine, to, count: 1 });
    return this.#holding.termsOf(task);
  }

  /** For one that has come. Only the home's word changes the terms of a task that is known here. */
  arrive(terms: Terms, from: string): void {
    const { machine } = this.#fleet;
    const known = this.#host.store.tasks.get(terms.task);
    if (!known && terms.home !== machine) this.#holding.open(terms);
    else if (terms.home === machine ? !isHome(known) : !this.#isHomeOf(terms.task, terms.home)) {
      throw invalid(`On ${machine}, that task has ended or is not shared.`);
    }
    if (from === terms.home) this.#follow(terms, from);
    this.#count(terms.task, { from, to: machine, count: -1 });
  }

  /** For one that has come back. */
  unsend(terms: Terms, to: string): void {
    if (terms.grant) this.#home.unsend(terms, to);
    else this.#count(terms.task, { from: this.#fleet.machine, to, count: -1 });
  }

  taskChanged(id: TaskId): void {
    const task = this.#host.store.tasks.get(id);
    const home = this.#busy.get(id);
    if (!task?.share && !this.#busy.delete(id)) return;
    if (!task) return home === undefined ? undefined : this.#fleet.carrier.mail.post(home, RESIGN, id);
    const wants = this.shortages.review(task);
    if (isHome(task)) {
      this.#home.update(task, wants);
      if (isSettled(task) && wants.length === 0) this.#busy.delete(id);
      else this.#busy.set(id, undefined);
    } else if (isHeld(task)) {
      if (this.#holding.update(task, wants)) this.#busy.delete(id);
      else this.#busy.set(id, task.share.home);
    }
  }

  async timelines(task: Task): Promise<TaskEvent[]> {
    const { live } = this.#fleet.carrier;
    const holders = isHome(task) ? task.share.holders : [];
    const asked = holders.map(({ machine }) => live.call(machine, TIMELINE, task.id, TIMELINE_MS));
    return (await Promise.allSettled(asked)).flatMap((each) => (each.status === "fulfilled" ? each.value : []));
  }

  offersChanged(): void {
    for (const task of this.#host.store.tasks.shared()) if (isHeld(task)) this.#holding.lowerGrant(task);
  }

  /** That machine, or else this one, is no longer in the fleet. */
  part(machine?: string): void {
    for (const task of this.#host.store.tasks.shared()) {
      if (isHeld(task)) {
        if ((machine ?? task.share.home) === task.share.home) this.#holding.abandon(task.id);
        continue;
      }
      if (machine) this.#home.release(task.id, machine, { left: true });
      else updateTask(this.#host, task.id, (old) => ({ ...old, share: undefined }));
      this.shortages.relieve(task.id);
      this.#host.scheduler.wakeTask(task.id);
    }
  }

  #follow(terms: Terms, from: string): void {
    this.#holding.receive(terms, from);
    this.shortages.relieve(terms.task);
  }

  #isHomeOf(id: TaskId, machine: string): boolean {
    const task = this.#host.store.tasks.get(id);
    return isHeld(task) && task.share.home === machine;
  }

  #count(id: TaskId, traffic: Traffic): void {
    const task = this.#host.store.tasks.get(id);
    if (isHome(task)) this.#home.count(task, traffic);
    else if (isHeld(task)) this.#holding.count(task, traffic);
  }
}
