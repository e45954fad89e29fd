// The taker's side of work that another machine gives. What this host offers holds, whatever a letter claims.
import { relative } from "node:path";
import { callOffFrom } from "../../host/delegation/control.ts";
import type { CalledOff } from "../../host/delegation/errands-route.ts";
import { assign, messageFrom } from "../../host/delegation/hand-off.ts";
import { getTask, joinTask, refuseUnenforceableCost } from "../../host/delegation/tasks.ts";
import type { Host } from "../../host/host.ts";
import { consumedMessage, deliver, discard } from "../../host/inbox.ts";
import { levelOf } from "../../host/session-config.ts";
import { createSession } from "../../host/sessions.ts";
import { rootOf, sessionOf } from "../../host/targets.ts";
import { invalid } from "../../protocol/errors.ts";
import { exceedsLevel } from "../../protocol/extensions.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import type { Fleet } from "../fleet.ts";
import { SPANS_MACHINES } from "./giving.ts";
import { CALL_OFF, TAKE_BACK, type Work } from "./letters.ts";
import type { Shares } from "./shares.ts";

export class Taking {
  readonly #fleet: Fleet;
  readonly #host: Host;
  readonly #shares: Shares;

  constructor(fleet: Fleet, shares: Shares) {
    this.#fleet = fleet;
    this.#host = fleet.host;
    this.#shares = shares;
    fleet.carrier.mail.on(TAKE_BACK, { receive: ({ chat, id }, from) => this.#giveBack(chat, id, from) });
    fleet.carrier.mail.on(CALL_OFF, { receive: ({ top, which }, from) => this.#callOff(top, which, from) });
  }

  take(work: Work, machine: string): void {
    const host = this.#host;
    const { id, to, create, text, turnId, terms } = work;
    const cause = { task: terms.task, path: work.path };
    const giver = this.#giverOf(work, machine);
    const isReply = host.store.assignments.between(cause.task, to, giver.id).length > 0;
    const taker = create ? this.#create(work, create, giver, machine) : host.ledger.chat(to);
    if (!isReply) this.#admit(taker, work);
    if (host.store.assignments.get(id) ?? host.store.inbox.get(to, id) ?? consumedMessage(host, to, id)) {
      throw invalid("Another message has that id.");
    }

    this.#shares.arrive(terms, machine);
    const { state, limits } = getTask(host, cause.task);
    if (state === "stopped") throw invalid("The task has been stopped.");
    refuseUnenforceableCost(host, limits, sessionOf(host, taker).agent);
    joinTask(host, cause.task, giver.id);
    if (!isReply) this.#admitToTask(cause.task, machine);
    const kind = this.#maySteer(taker, cause.task) ? work.kind : "queued";
    const delivery = deliver(host, {
      ...messageFrom(host, giver, turnId, { text, model: create?.model }),
      id,
      chatId: to,
      kind,
      cause,
    });
    host.ledger.requireSync(); // the letter comes again if a power cut loses it, and its work must not run twice
    if (!isReply) assign(host, giver, delivery, { isFirst: create !== undefined, notify: work.notify });
  }

  #giverOf({ giver: card, from, to, path }: Work, machine: string): Chat {
    const session = this.#fleet.standIns.ensure(machine, card, { listed: false });
    const giver = this.#host.ledger.findChat(from);
    if (giver?.sessionId === session.id && path.at(-1) === to) return giver;
    throw invalid("The letter does not describe its sender and its path.");
  }

  #create({ to, turnId, terms }: Work, wanted: NonNullable<Work["create"]>, parent: Chat, machine: string): Chat {
    const host = this.#host;
    const { uri, agent, title, level, isolation, start } = wanted;
    const { offers } = this.#fleet;
    // The folder itself may come only with the start.
    const cwd = offers.admitFolder((start && offers.projectAround(wanted.cwd)) ?? wanted.cwd, level);
    // The set-up command and the agent's own hooks may run what is in the files.
    if (start) offers.admitLevel("ask");
    // A chat may reach all of its tree, so a lineage must not lead into one of this host's that never sent work away.
    const root = host.ledger.findChat(rootOf(parent));
    if (root && !root.machine && !host.store.receipts.get(root.id, SPANS_MACHINES)) {
      throw invalid("The sender does not descend from the chat that it names.");
    }
    const config = { permissionLevel: level, isolation };
    const sent = { subfolder: relative(cwd, wanted.cwd) };
    const worktree = start && { start: { kind: "captured" as const, state: start }, sent };
    const by = { turnId, task: terms.task };
    const chat = createSession(host, { uri, agent, cwd, title, config, worktree, chat: to, parent, by });
    if (start) this.#fleet.starts.note(chat.sessionId, { machine, project: cwd, state: start });
    return chat;
  }

  #admit(taker: Chat, { ceiling }: Work): void {
    this.#fleet.offers.admit(taker, "act");
    const level = levelOf(sessionOf(this.#host, taker));
    if (exceedsLevel(level, ceiling)) {
      throw invalid(`That chat is now at ${level}, and the message was allowed only up to ${ceiling}. Send it again.`);
    }
  }

  /** A grant above the offer serves the machines that this host gave work of the task, and not all that know its id. */
  #admitToTask(task: TaskId, machine: string): void {
    if (!this.#isGrantedMore(task)) return;
    const { ledger, store } = this.#host;
    const given = (["open", "withheld", "closed"] as const).flatMap((state) => store.assignments.inTask(task, state));
    if (given.some(({ to }) => ledger.findChat(to)?.machine === machine)) return;
    throw invalid(
      `That task is granted more on ${this.#fleet.machine} than it offers, and it gave ${machine} no work.`,
    );
  }

  /** A steer joins the running turn, and would have the use of its task's grant. */
  #maySteer({ state, latest }: Chat, task: TaskId): boolean {
    if (!state.activeTurn || !latest) return false;
    return latest.cause.task === task || !this.#isGrantedMore(latest.cause.task);
  }

  #isGrantedMore(task: TaskId): boolean {
    const grantLevel = this.#host.store.tasks.get(task)?.grantLevel;
    return grantLevel !== undefined && exceedsLevel(grantLevel, this.#fleet.offers.level);
  }

  #giveBack(chat: ChatId, id: string, machine: string): void {
    const { ledger, store } = this.#host;
    const queued = store.inbox.get(chat, id);
    if (!queued?.from || ledger.findChat(queued.from)?.machine !== machine) return;
    discard(this.#host, queued);
    store.assignments.remove(id);
  }

  /** A machine may stop what it gave, even if the chat has since been raised above what is offered. */
  #callOff(id: ChatId, which: CalledOff, machine: string): void {
    const { ledger, store } = this.#host;
    const top = ledger.findChat(id);
    if (!top || top.machine) return;
    const givers = [top.ancestors.at(-1), ...store.assignments.givenTo(id).map(({ from }) => from)];
    if (!givers.some((giver) => giver && ledger.findChat(giver)?.machine === machine)) {
      this.#fleet.offers.admit(top, "act");
    }
    callOffFrom(this.#host, top, which);
  }
}
