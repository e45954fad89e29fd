// Telling a chat what became of the work that it gave out. None of it depends on another agent's model.
import type { ChatId } from "../../protocol/identity.ts";
import type { Assignment, Cause, Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { deliver, withdraw } from "../inbox.ts";
import { linkTo, sessionOf, titleOf } from "../targets.ts";
import { clip } from "../text.ts";
import { closeAssignment, unreportedWork } from "./assignments.ts";
import { reportLimit, tooManyVisits } from "./limits.ts";
import { needsPerson, type Outcome, outcomeOf } from "./outcomes.ts";
import { delegatedBy, isBusy, isLive, reachable } from "./progress.ts";
import { isActive } from "./tasks.ts";

const QUOTED_CHARACTERS = 4000;

const ENDINGS: Partial<Record<Outcome["phase"], string>> = {
  completed: "has finished",
  failed: "has failed",
  interrupted: "was interrupted when the host stopped, and will not run again unless you message it",
  cancelled: "was cancelled",
};

/** Sends the notices that are due for work given to these chats. */
export function reportProgress(host: Host, chats: Set<ChatId>): void {
  const { ledger, store } = host;
  const open = [...chats].flatMap((id) => store.assignments.givenTo(id));
  const idle = [...new Set(open.map(({ to }) => to))].filter((id) => !isBusy(host, ledger.chat(id)));
  const awaitedBy = new Map(idle.map((id) => [id, delegatedBy(host, id)]));
  const atRest = open.filter((work) => awaitedBy.has(work.to) && isLive(host, work));
  const due = [...atRest.filter(({ to }) => awaitedBy.get(to)?.length === 0), ...lastLinksOfRings(atRest, awaitedBy)];
  for (const work of due) {
    // Several messages from one chat earn one notice, which tells of the last.
    if (isLastOfErrand(work, due)) reportEnd(host, work);
    else closeAssignment(host, work);
  }
  for (const work of open) if (!due.includes(work)) reportNeed(host, work);
}

/** For work that is over, or whose message was taken back before it ran. */
export function reportEnd(host: Host, work: Assignment): void {
  const chat = host.ledger.chat(work.to);
  const reached = work.isFirst ? undefined : tooManyVisits(host, causeOfNotice(work));
  closeAssignment(host, work, reached ? "withheld" : "closed");
  if (reached) return reportLimit(host, reached);
  withdrawNotices(host, work.from, work.to, "need");
  notify(host, work, "end", endText(host, chat, outcomeOf(host, chat, work)));
}

/** It cannot be held back until later, and it cannot loop, so it adds no visit. */
export function reportDeletion(host: Host, id: ChatId): void {
  const unreported = unreportedWork(host, "givenTo", id);
  const text = `${nameOf(host, host.ledger.chat(id))} was deleted before you heard how its work ended.`;
  for (const work of unreported) {
    closeAssignment(host, work);
    if (isLastOfErrand(work, unreported)) notify(host, work, "end", text, causeOfGiving(work));
  }
}

/** For when they would tell `reader` nothing new. Returns whether there were any. */
export function withdrawNotices(host: Host, reader: ChatId, about: ChatId, only?: "need"): boolean {
  const stale = host.store.inbox
    .of(reader)
    .filter(({ notice }) => notice?.about === about && (!only || notice.of === only));
  for (const delivery of stale) withdraw(host, delivery);
  return stale.length > 0;
}

function reportNeed(host: Host, work: Assignment): void {
  const { assignments } = host.store;
  const chat = host.ledger.chat(work.to);
  const isHeld = chat.held && work.ordinal === undefined;
  if (!needsPerson(chat) && !isHeld) {
    // The person got there before the giver read of it.
    if (work.toldOfNeed && !chat.held && withdrawNotices(host, work.from, work.to, "need")) {
      assignments.save({ ...work, toldOfNeed: false });
    }
    return;
  }
  const wasTold = assignments.givenTo(work.to).some((other) => other.toldOfNeed && isSameErrand(work, other));
  if (wasTold || !isActive(host, work.cause.task)) return;
  // A waiting chat can do nothing about it, and its wait goes on until the person has answered.
  if (host.waits.isWaitingFor(work.from, work.to) || (!work.isFirst && tooManyVisits(host, causeOfNotice(work)))) {
    return;
  }
  assignments.save({ ...work, toldOfNeed: true });
  const need = isHeld ? "to resume it, having cancelled its turn" : "to approve something or answer a question";
  const text = `${nameOf(host, chat)} needs the user ${need}. Only they can. You will hear when it has finished.`;
  notify(host, work, "need", text);
}

/** Chats that have given each other work in a ring, all idle, would wait for one another for ever. */
function lastLinksOfRings(atRest: Assignment[], awaitedBy: Map<ChatId, ChatId[]>): Assignment[] {
  const reach = new Map([...awaitedBy.keys()].map((id) => [id, reachable(id, (each) => awaitedBy.get(each) ?? [])]));
  const awaits = (chat: ChatId, other: ChatId) => reach.get(chat)?.has(other) ?? false;
  // A ring that also waits for a chat outside it is not stuck yet.
  const links = atRest
    .filter(({ from, to }) => awaits(to, from) && [...(reach.get(to) ?? [])].every((other) => awaits(other, to)))
    .toSorted((a, b) => b.cause.path.length - a.cause.path.length);
  return atRest.filter((work) => {
    const last = links.find(({ to }) => awaits(to, work.to));
    // With the earlier laps of that link, whose shorter paths would otherwise start the ring again.
    return last && isSameErrand(work, last);
  });
}

const isSameErrand = (a: Assignment, b: Assignment): boolean =>
  a.from === b.from && a.to === b.to && a.cause.task === b.cause.task;

const isLastOfErrand = (work: Assignment, all: Assignment[]): boolean =>
  all.findLast((other) => isSameErrand(work, other)) === work;

const causeOfGiving = ({ cause: { task, path } }: Assignment): Cause => ({ task, path: path.slice(0, -1) });

/** A child's first notice adds no visit, so that a coordinator can run any number of children in a row. */
function causeOfNotice(work: Assignment): Cause {
  return work.isFirst ? causeOfGiving(work) : { ...work.cause, path: [...work.cause.path, work.from] };
}

function notify(host: Host, work: Assignment, of: "end" | "need", text: string, cause = causeOfNotice(work)): void {
  deliver(host, {
    chatId: work.from,
    kind: "queued",
    message: { text, origin: { kind: "systemNotification" } },
    sender: { kind: "host" },
    notice: { about: work.to, of },
    cause,
  });
}

function endText(host: Host, chat: Chat, { phase, text, error, earlierFailures }: Outcome): string {
  const quoted = clip(text, QUOTED_CHARACTERS);
  return [
    `${nameOf(host, chat)} ${ENDINGS[phase]}.`,
    earlierFailures > 0 && `${earlierFailures} of its earlier turns on this work failed or were interrupted.`,
    phase === "failed" && error && `The error: ${clip(error, 500)}`,
    quoted && `Its ${phase === "completed" ? "final text" : "output so far"}:\n${quoted.replaceAll(/^/gm, "> ")}`,
    quoted !== text && "get_session_context has the rest.",
  ]
    .filter(Boolean)
    .join("\n");
}

function nameOf(host: Host, chat: Chat): string {
  return `The ${sessionOf(host, chat).agent} chat ${JSON.stringify(titleOf(host, chat))} ([open](${linkTo(host, chat)}))`;
}
