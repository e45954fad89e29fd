// Telling a chat what became of the work that it gave out. None of it depends on another agent's model.
import type { ChatId } from "../../protocol/identity.ts";
import type { Assignment, Cause, Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { deliver, withdraw } from "../inbox.ts";
import { linkTo, sessionOf, titleOf } from "../targets.ts";
import { clip } from "../text.ts";
import { closeAssignment } from "./assignments.ts";
import { reportLimit, tooManyVisits } from "./limits.ts";
import { needsPerson, type Outcome, outcomeOf } from "./outcomes.ts";
import { delegatedBy, isBusy, isFinished, isLive, reachable } from "./progress.ts";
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
  const finished = open.filter((work) => isLive(host, work) && isFinished(host, ledger.chat(work.to)));
  const due = finished.length > 0 ? finished : lastLinkOfRing(host, open);
  for (const work of due) {
    // Several messages from one chat earn one notice, which tells of the last.
    const hasLater = due.slice(due.indexOf(work) + 1).some((other) => isSameErrand(work, other));
    if (hasLater) closeAssignment(host, work);
    else reportEnd(host, work);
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

export function reportDeletion(host: Host, id: ChatId): void {
  const told = new Set<ChatId>();
  for (const work of host.store.assignments.givenTo(id)) {
    closeAssignment(host, work);
    if (told.has(work.from) || tooManyVisits(host, causeOfNotice(work))) continue;
    told.add(work.from);
    notify(host, work, "end", `${nameOf(host, host.ledger.chat(id))} was deleted before it finished.`);
  }
}

/** For when `reader` has learned by other means what they would tell it. */
export function withdrawNotices(host: Host, reader: ChatId, about: ChatId, only?: "need"): void {
  for (const delivery of host.store.inbox.of(reader)) {
    if (delivery.notice?.about === about && (!only || delivery.notice.of === only)) withdraw(host, delivery);
  }
}

function reportNeed(host: Host, work: Assignment): void {
  const chat = host.ledger.chat(work.to);
  const isHeld = chat.held && work.ordinal === undefined;
  if (work.toldOfNeed || !isActive(host, work.cause.task) || !(needsPerson(chat) || isHeld)) return;
  // A waiting chat can do nothing about it, and its wait goes on until the person has answered.
  if (host.waits.isWaitingFor(work.from, work.to) || (!work.isFirst && tooManyVisits(host, causeOfNotice(work))))
    return;
  host.store.assignments.save({ ...work, toldOfNeed: true });
  const need = isHeld ? "to resume it, having cancelled its turn" : "to approve something or answer a question";
  notify(
    host,
    work,
    "need",
    `${nameOf(host, chat)} needs the user ${need}. Only they can. You will hear when it has finished.`,
  );
}

/** Chats that have given each other work in a ring, all idle, would wait for one another for ever. */
function lastLinkOfRing(host: Host, open: Assignment[]): Assignment[] {
  const isStuck = (id: ChatId) => !isBusy(host, host.ledger.chat(id)) && delegatedBy(host, id).length > 0;
  const links = open.filter((work) => {
    if (!isLive(host, work) || !isStuck(work.to)) return false;
    const ring = reachable(work.to, (id) => delegatedBy(host, id));
    return ring.has(work.from) && [...ring].every(isStuck);
  });
  return links.toSorted((a, b) => b.cause.path.length - a.cause.path.length).slice(0, 1);
}

const isSameErrand = (a: Assignment, b: Assignment): boolean =>
  a.from === b.from && a.to === b.to && a.cause.task === b.cause.task;

/** A child's first notice adds no visit, so that a coordinator can run any number of children in a row. */
function causeOfNotice({ cause: { task, path }, from, isFirst }: Assignment): Cause {
  return { task, path: isFirst ? path.slice(0, -1) : [...path, from] };
}

function notify(host: Host, work: Assignment, of: "end" | "need", text: string): void {
  deliver(host, {
    chatId: work.from,
    kind: "queued",
    message: { text, origin: { kind: "systemNotification" } },
    sender: { kind: "host" },
    notice: { about: work.to, of },
    cause: causeOfNotice(work),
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
  return `The ${sessionOf(host, chat).agent} chat ${JSON.stringify(titleOf(host, chat))} (${linkTo(host, chat)})`;
}
