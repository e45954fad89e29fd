// Tells the machines that have given a chat work, or wait for it, how it stands and how it ended.
import type { Ending } from "../../host/delegation/errands-route.ts";
import { needsPerson, outcomeOf } from "../../host/delegation/outcomes.ts";
import { isFinished, isHeldBack } from "../../host/delegation/progress.ts";
import type { Host } from "../../host/host.ts";
import { clip } from "../../host/text.ts";
import { invalid } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import { sameJson } from "../../protocol/json.ts";
import type { Assignment, Chat, Standing } from "../../store/records.ts";
import type { Fleet } from "../fleet.ts";
import { ENDED, FINISHED, MAX_OUTCOME_TEXT, STANDING, UNWATCH, type Watch } from "./letters.ts";

/** A chat's receipt: what each machine was last told of it. */
const TOLD = "standings";
const MAX_WATCHES = 10_000;

export class Reporting {
  readonly #fleet: Fleet;
  readonly #host: Host;
  readonly #watches = new Map<string, Watch & { machine: string }>();

  constructor(fleet: Fleet) {
    const { carrier, host } = fleet;
    this.#fleet = fleet;
    this.#host = host;
    carrier.mail.on(UNWATCH, { receive: (id, from) => this.#unwatch(`${from} ${id}`) });
    carrier.mail.on(STANDING, {
      receive({ chat, standing }, from) {
        if (host.ledger.findChat(chat)?.machine !== from) return;
        host.ledger.updateChat(chat, { standing });
        host.scheduler.wake(chat);
      },
    });
  }

  /** Nothing is said of a task that was stopped: each machine closes its own work. */
  ended({ id, from, cause }: Assignment, ending?: Ending): void {
    const { ledger, store } = this.#host;
    const { machine } = ledger.chat(from);
    if (!machine || store.tasks.get(cause.task)?.state === "stopped") return;
    this.#fleet.carrier.mail.post(machine, ENDED, { id, ending: ending && shortened(ending) });
  }

  watch(watch: Watch, machine: string): void {
    const { ledger, scheduler } = this.#host;
    const chat = ledger.findChat(watch.chat);
    if (chat) this.#fleet.offers.admit(chat, "read");
    if (this.#watches.size >= MAX_WATCHES) throw invalid(`Too many waits are open on ${this.#fleet.machine}.`);
    this.#watches.set(`${machine} ${watch.id}`, { ...watch, machine });
    scheduler.wake(watch.chat);
  }

  review(changed: Set<ChatId>): void {
    const host = this.#host;
    // What a chat awaits also changes with the chats that it only waits for.
    const waiting = [...this.#watches.values()].flatMap(({ chat }) => (host.waits.isWaiting(chat) ? chat : []));
    for (const id of new Set([...changed, ...waiting])) {
      const chat = host.ledger.findChat(id);
      if (chat && !chat.machine) this.#tellStanding(chat);
    }
    for (const [key, watch] of this.#watches) {
      const ending = changed.has(watch.chat) && this.#endingFor(watch);
      if (!ending) continue;
      this.#fleet.carrier.mail.post(watch.machine, FINISHED, { id: watch.id, ending: shortened(ending) });
      this.#unwatch(key);
      host.ledger.afterRollback(() => this.#watches.set(key, watch));
    }
  }

  machineLeft(left: string): void {
    for (const [key, { machine }] of this.#watches) if (machine === left) this.#watches.delete(key);
  }

  #unwatch(key: string): void {
    const watch = this.#watches.get(key);
    this.#watches.delete(key);
    if (watch) this.#host.scheduler.wake(watch.chat);
  }

  #endingFor({ chat: id, caller, task }: Watch): Ending | undefined {
    const host = this.#host;
    const chat = host.ledger.findChat(id);
    if (!chat) return { phase: "deleted" };
    // The caller's turn runs, so its task is active at home, and is about to be so here again.
    const isResting = ["short", "paused"].includes(host.store.tasks.get(task)?.state ?? "");
    if (isResting || !isFinished(host, chat)) return undefined;
    return outcomeOf(host, chat, host.store.assignments.between(task, caller, id).at(-1));
  }

  #tellStanding(chat: Chat): void {
    const { ledger, store, waits } = this.#host;
    const given = store.assignments.givenTo(chat.id);
    const told = new Map(store.receipts.get<[string, Standing][]>(chat.id, TOLD));
    const concerned = new Set([
      ...given.flatMap(({ from }) => ledger.chat(from).machine ?? []),
      ...[...this.#watches.values()].flatMap((watch) => (watch.chat === chat.id ? watch.machine : [])),
    ]);
    if (concerned.size + told.size === 0) return;
    const now: Standing = {
      needsPerson: needsPerson(chat),
      heldBack: given.flatMap((work) => (isHeldBack(chat, work) ? work.id : [])),
      awaits: [...waits.awaitedBy(chat.id)].sort(),
    };
    const isNews = now.needsPerson || now.heldBack.length + now.awaits.length > 0;
    for (const machine of new Set([...concerned, ...told.keys()])) {
      const standing = isNews && concerned.has(machine) ? now : undefined;
      if (sameJson(standing, told.get(machine))) continue;
      if (standing) told.set(machine, standing);
      else told.delete(machine);
      store.receipts.set(chat.id, TOLD, [...told]);
      this.#fleet.carrier.mail.post(machine, STANDING, { chat: chat.id, standing });
    }
  }
}

function shortened(ending: Ending): Ending {
  if (ending.phase === "deleted") return ending;
  const { text, error } = ending;
  return { ...ending, text: clip(text, MAX_OUTCOME_TEXT), error: error && clip(error, MAX_OUTCOME_TEXT) };
}
