// How a chat's work stands, in the words that notices, waits and the task view share.
import type { ChatPhase } from "../../protocol/extensions.ts";
import { activityOf, type ErrorInfo, Status, type Turn } from "../../protocol/state.ts";
import { turnError } from "../../protocol/turns.ts";
import type { Assignment, Chat, TurnOrigin } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { finalText } from "../transcript.ts";
import { INTERRUPTED } from "../turns.ts";
import { delegatedBy, runnableMessages } from "./progress.ts";

export interface Outcome {
  phase: ChatPhase;
  /** What the agent said last. For a turn that did not complete, its output so far. */
  text: string;
  error?: string;
  /** How many earlier turns on the same work failed or were interrupted. */
  earlierFailures: number;
}

export const needsPerson = (chat: Chat): boolean => activityOf(chat.state) === Status.inputNeeded;

/** How an idle chat's work ended: by the turns that came of `work` if it is given, or else by its last turn. */
export function outcomeOf(host: Host, chat: Chat, work?: Assignment): Outcome {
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
  if (runnableMessages(host, chat).length > 0) return "queued";
  return delegatedBy(host, chat.id).length > 0 ? "waiting" : undefined;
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
