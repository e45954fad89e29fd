// Who has given work to whom.
import type { ChatId } from "../../protocol/identity.ts";
import type { Assignment, Chat, Delivery } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { runningTurn } from "../turns.ts";

/** A message back to a chat that gave the caller work in this task. It asks nobody and earns no notice. */
export function isReply(host: Host, caller: Chat, target: ChatId): boolean {
  return host.store.assignments.latest(runningTurn(caller).cause.task, target, caller.id) !== undefined;
}

/** Notes that a message is now part of its chat's latest turn. */
export function takeUp(host: Host, delivery: Delivery): void {
  const assignment = assignmentOf(host, delivery);
  if (assignment)
    host.store.assignments.save({ ...assignment, ordinal: host.ledger.chat(delivery.chatId).latest?.ordinal });
}

export function assignmentOf(host: Host, { id, from }: Delivery): Assignment | undefined {
  return from && host.store.assignments.get(id);
}

/** The giver is owed nothing more. */
export function closeAssignment(host: Host, assignment: Assignment, state: "closed" | "withheld" = "closed"): void {
  host.store.assignments.save({ ...assignment, state });
  host.scheduler.wake(assignment.from);
  host.scheduler.announce(assignment.cause.task);
}
