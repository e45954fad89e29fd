// How a chat's work stands, in the words that notices, waits and the task view share.
import type { ChatPhase } from "../../protocol/extensions.ts";
import { activityOf, type ErrorInfo, Status, type Turn } from "../../protocol/state.ts";
import { turnError } from "../../protocol/turns.ts";
import type { Assignment, Chat, Outcome, TurnOrigin } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { finalText } from "../transcript.ts";
import { INTERRUPTED } from "../turns.ts";
import { delegatedBy, nextMessage } from "./progress.ts";

export const CALLED_OFF: Outcome = { phase: "cancelled", text: "", earlierFailures: 0 };

/** A stand-in's status comes by another way than the endings of its work, and may be older. */
export const needsPerson = ({ machine, standing, state }: Chat): boolean =>
  machine ? standing?.needsPerson === true : activityOf(state) === Status.inputNeeded;

/** How an idle chat's work ended: by the turns that came of `work` if it is given, or else by its last turn. */
export function outcomeOf(host: Host, chat: Chat, work?: Assignment): Outcome {
  if (chat.machine) return work?.ending ?? CALLED_OFF;
  const turns = work ? turnsOn(host, work) : [host.store.turns.last(chat.id)];
  const last = turns.pop();
  const isStopped = last && (host.store.turns.ordinalOf(chat.id, last.id) ?? 0) <= (work?.stoppedAfter ?? -1);
  return {
    phase: last && !isStopped ? phaseOfEnding(last.state, turnError(last)) : work ? "cancelled" : "completed",
    text: last ? finalText(last) : "",
    error: last && turnError(last)?.message,
    earlierFailures: turns.filter((turn) => turn?.state === "error").length,
  };
}

/** Absent when the chat is finished. */
export function unfinishedPhase(host: Host, chat: Chat): ChatPhase | undefined {
  if (needsPerson(chat)) return "needsPerson";
  if (host.waits.isWaiting(chat.id)) return "waiting";
  if (chat.state.activeTurn || host.runners.expectsTurn(chat.id)) return "running";
  if (nextMessage(host, chat)) return "queued";
  return delegatedBy(host, chat.id).length > 0 ? "waiting" : undefined;
}

/** For a stand-in that is known not to have finished. */
export function phaseElsewhere(chat: Chat): ChatPhase {
  if (needsPerson(chat)) return "needsPerson";
  if (chat.standing?.awaits.length) return "waiting";
  return activityOf(chat.state) === Status.inProgress ? "running" : "queued";
}

export function phaseOfEnding(state: Turn["state"], error: ErrorInfo | undefined): ChatPhase {
  if (state !== "error") return state === "complete" ? "completed" : "cancelled";
  return error?.errorType === INTERRUPTED ? "interrupted" : "failed";
}

function turnsOn(host: Host, work: Assignment): (Turn | undefined)[] {
  if (work.ordinal === undefined) return []; // its message was taken back
  // Its giver hears once of several messages, so a failure on an earlier one must not go unsaid.
  const given = host.store.assignments.between(work.cause.task, work.from, work.to);
  const firstOrdinal = Math.min(...given.flatMap(({ ordinal }) => ordinal ?? []));
  const origins = host.store.turns
    .originsFrom(work.to, firstOrdinal)
    .filter((origin) => given.some((each) => cameOf(each, origin)));
  return origins.map(({ ordinal }) => host.store.turns.at(work.to, ordinal));
}

function cameOf(work: Assignment, { ordinal, cause }: TurnOrigin): boolean {
  return (
    ordinal === work.ordinal ||
    (cause.task === work.cause.task && work.cause.path.every((id, step) => cause.path[step] === id)) ||
    // What a person tells a chat that was made for this work is a correction of it.
    (work.isFirst && cause.path[0] === work.to)
  );
}
