// The giver's side of work that another machine does.
import { randomUUID } from "node:crypto";
import { disposeChat, parentInfo } from "../../host/chats.ts";
import { timestamp } from "../../host/clock.ts";
import { forgetAssignment, isReply } from "../../host/delegation/assignments.ts";
import type { Ending, RemoteChild } from "../../host/delegation/errands-route.ts";
import { reportRefusal } from "../../host/delegation/notices.ts";
import { CALLED_OFF } from "../../host/delegation/outcomes.ts";
import { getTask } from "../../host/delegation/tasks.ts";
import type { Host } from "../../host/host.ts";
import { levelOf } from "../../host/session-config.ts";
import { disposeSession } from "../../host/sessions.ts";
import { isDefaultChat, rootOf, sessionOf } from "../../host/targets.ts";
import { runningTurn } from "../../host/turns.ts";
import { invalid } from "../../protocol/errors.ts";
import { exceedsLevel, type PermissionLevel } from "../../protocol/extensions.ts";
import { chatUri, sessionUri } from "../../protocol/identity.ts";
import { MAX_QUEUED_MESSAGES } from "../../protocol/limits.ts";
import type { Chat, Delivery } from "../../store/records.ts";
import { isolationOf, newSessionCard } from "../cards.ts";
import type { Fleet } from "../fleet.ts";
import { machineOfStandIn, pathOn } from "../stand-in-records.ts";
import { ENDED, type Work, WORK } from "./letters.ts";
import type { Shares } from "./shares.ts";
import type { Watching } from "./watching.ts";

/** A receipt of the root of a tree that has given work to another machine. */
export const SPANS_MACHINES = "spansMachines";
/** About ten for each message that waits for a machine. */
const MAX_WAITING_LETTERS = 10 * MAX_QUEUED_MESSAGES;

export class Giving {
  readonly #fleet: Fleet;
  readonly #host: Host;
  readonly #shares: Shares;
  readonly #watching: Watching;

  constructor(fleet: Fleet, shares: Shares, watching: Watching) {
    this.#fleet = fleet;
    this.#host = fleet.host;
    this.#shares = shares;
    this.#watching = watching;
    fleet.carrier.mail.on(ENDED, { receive: ({ id, ending }, from) => this.#ended(id, ending, from) });
  }

  addChild(parent: Chat, child: RemoteChild): Chat {
    const host = this.#host;
    const card = newSessionCard({
      ...child,
      uri: sessionUri(randomUUID()),
      chat: chatUri(randomUUID()),
      parent: { chat: parent, info: parentInfo(host, parent) },
      now: timestamp(host.clock),
    });
    const { machine } = child.place;
    const session = this.#fleet.standIns.ensure(machine, card, { listed: true });
    if (child.start) this.#fleet.starts.note(session.id, { machine, ...child.start });
    return host.ledger.chat(session.defaultChat);
  }

  guardMessage(caller: Chat, target: Chat): void {
    const host = this.#host;
    const machine = machineOfStandIn(target);
    if (host.store.letters.count(machine) >= MAX_WAITING_LETTERS) {
      throw invalid(`Too many messages are waiting for ${machine} already. Send it once that machine is back.`);
    }
    const offered = this.#fleet.directory.cards.get(machine)?.level;
    const level = levelOf(sessionOf(host, target));
    if (offered && exceedsLevel(level, offered) && !isReply(host, caller, target.id)) {
      throw invalid(
        `The machine ${machine} offers no permission level above ${offered}, and that chat is at ${level}.`,
      );
    }
  }

  give(caller: Chat, delivery: Delivery, { isFirst, notify }: { isFirst: boolean; notify: boolean }): void {
    const host = this.#host;
    const { id, chatId, kind, message, cause } = delivery;
    const target = host.ledger.chat(chatId);
    const machine = machineOfStandIn(target);
    const session = sessionOf(host, target);
    const own = sessionOf(host, caller);
    const level = levelOf(session);
    const create: Work["create"] = {
      uri: session.uri,
      agent: session.agent,
      cwd: session.cwd.slice(pathOn(machine, "").length),
      title: session.state.title,
      level,
      isolation: isolationOf(session),
      model: message.model,
      start: this.#fleet.starts.of(session.id)?.state,
    };
    if (host.ledger.findChat(rootOf(caller))) host.store.receipts.set(rootOf(caller), SPANS_MACHINES, true);
    this.#fleet.carrier.mail.post(machine, WORK, {
      id,
      giver: this.#fleet.directory.describeFully(own, caller),
      from: caller.id,
      turnId: runningTurn(caller).turn.id,
      to: chatId,
      create: isFirst ? create : undefined,
      kind,
      text: message.text,
      notify,
      path: cause.path,
      ceiling: [levelOf(own), getTask(host, cause.task).grantLevel ?? level].reduce(higher, level),
      terms: this.#shares.send(cause.task, machine),
    });
  }

  /** The giver hears of it even if it was owed no notice, since it has been told that the message was sent. */
  refused({ id, from, to, create, path, terms }: Work, by: string, reason: string): void {
    const host = this.#host;
    this.#shares.unsend(terms, by);
    // The letter comes back in the other machine's words, so it counts only as far as this host's records bear it out.
    const target = host.ledger.findChat(to);
    if (target?.machine !== by) return;
    const { assignments } = host.store;
    const work = assignments.between(terms.task, from, to).find((each) => each.id === id);
    if (work) forgetAssignment(host, work);
    const wasSent = work !== undefined || assignments.between(terms.task, to, from).length > 0;
    const error = `The machine ${by} refused ${create ? "to create it" : "your message"}: ${reason}`;
    const cause = { task: terms.task, path };
    if (wasSent && !this.#watching.fail(from, to, error)) reportRefusal(host, { from, to, cause }, error);
    if (create) this.#remove(target);
  }

  #ended(id: string, ending: Ending = CALLED_OFF, from: string): void {
    const { ledger, store, scheduler } = this.#host;
    const work = store.assignments.get(id);
    const taker = work && ledger.chat(work.to);
    if (!work || taker?.machine !== from) return;
    if (ending.phase === "deleted") return this.#remove(taker);
    if (work.state === "open") store.assignments.save({ ...work, ending });
    scheduler.wake(work.to, work.cause.task);
  }

  #remove(chat: Chat): void {
    const host = this.#host;
    if (isDefaultChat(host, chat)) disposeSession(host, sessionOf(host, chat));
    else disposeChat(host, chat.id);
  }
}

const higher = (a: PermissionLevel, b: PermissionLevel): PermissionLevel => (exceedsLevel(a, b) ? a : b);
