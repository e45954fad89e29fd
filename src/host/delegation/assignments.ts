// Who has given work to whom.
import type { ChatId } from "../../protocol/identity.ts";
import type { Assignment, Chat, Delivery } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { runningTurn } from "../turns.ts";
import type { Ending } from "./errands-route.ts";

/** A message back to a chat that gave the caller work in this task. It asks nobody and earns no notice. */
export function isReply(host: Host, caller: Chat, target: ChatId): boolean {
  return host.store.assignments.between(runningTurn(caller).cause.task, target, caller.id).length > 0;
}

/** Notes that a message is now part of its chat's latest turn. */
export function takeUp(host: Host, delivery: Delivery): void {
  const assignment = assignmentOf(host, delivery);
  if (assignment) {
    host.store.assignments.save({ ...assignment, ordinal: host.ledger.chat(delivery.chatId).latest?.ordinal });
  }
}

export function assignmentOf(host: Host, { id, from }: Delivery): Assignment | undefined {
  return from && host.store.assignments.get(id);
}

/** The work whose end the giver has yet to hear of, with that whose notice a limit holds back. */
export function unreportedWork({ store }: Host, side: "givenBy" | "givenTo", chat: ChatId): Assignment[] {
  return [...store.assignments[side](chat, "withheld"), ...store.assignments[side](chat)];
}

/** For a message that its sender has taken back. It is as if the work had never been given. */
export function forgetAssignment(host: Host, assignment: Assignment): void {
  host.store.assignments.remove(assignment.id);
  host.scheduler.wake(assignment.from);
}

/** The giver is owed nothing more here. One on another machine is sent the `ending`, of which its host makes a notice. */
export function closeAssignment(host: Host, assignment: Assignment, ending?: Ending): void {
  host.store.assignments.save({ ...assignment, state: "closed", ending: undefined });
  host.fleet?.errands.ended(assignment, ending);
  host.scheduler.wake(assignment.from, assignment.cause.task);
}

export function withholdNotice(host: Host, assignment: Assignment): void {
  host.store.assignments.save({ ...assignment, state: "withheld" });
  host.scheduler.wake(assignment.from, assignment.cause.task);
}
