// Telling a chat what became of the work that it gave out. None of it depends on another agent's model.
import type { ChatId } from "../../protocol/identity.ts";
import type { Assignment, Cause, Chat, Outcome } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { deliver, type NewDelivery, withdraw } from "../inbox.ts";
import { linkTo, sessionOf, titleOf } from "../targets.ts";
import { clip } from "../text.ts";
import { closeAssignment, unreportedWork, withholdNotice } from "./assignments.ts";
import { machineOfChat } from "./errands-route.ts";
import { reportLimit, tooManyVisits } from "./limits.ts";
import { needsPerson, outcomeOf } from "./outcomes.ts";
import { delegatedBy, isBusy, isHeldBack, isLive } from "./progress.ts";
import { isSameErrand, lastLinksAcrossMachines, lastLinksOfRings } from "./rings.ts";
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
  const idle = [...new Set(open.map(({ to }) => to))].filter(
    (id) => !machineOfChat(host, id) && !isBusy(host, ledger.chat(id)),
  );
  const awaitedBy = new Map(idle.map((id) => [id, delegatedBy(host, id)]));
  const atRest = open.filter((work) => awaitedBy.has(work.to) && isLive(host, work));
  const due = [
    ...atRest.filter(({ to }) => awaitedBy.get(to)?.length === 0),
    ...lastLinksOfRings(atRest, awaitedBy),
    ...(host.fleet ? [...endedElsewhere(host, open), ...lastLinksAcrossMachines(host, atRest)] : []),
  ];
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
  if (machineOfChat(host, work.from)) return closeAssignment(host, work, outcomeOf(host, chat, work));
  const reached = work.isFirst ? undefined : tooManyVisits(host, causeOfNotice(work));
  if (reached) {
    withholdNotice(host, work);
    return reportLimit(host, reached);
  }
  closeAssignment(host, { ...work, wasReported: true });
  withdrawNotices(host, work.from, work.to, "need");
  notify(host, work, "end", endText(host, chat, outcomeOf(host, chat, work)));
}

/** It cannot be held back until later, and it cannot loop, so it adds no visit. */
export function reportDeletion(host: Host, id: ChatId): void {
  const unreported = unreportedWork(host, "givenTo", id);
  const text = `${nameOf(host, host.ledger.chat(id))} was deleted before you heard how its work ended.`;
  for (const work of unreported) {
    closeAssignment(host, work, { phase: "deleted" });
    if (machineOfChat(host, work.from) || !isLastOfErrand(work, unreported)) continue;
    notify(host, work, "end", text, causeOfGiving(work));
  }
}

/** For a message that another machine has turned away. No wait reports it, so it is never withdrawn. */
export function reportRefusal(host: Host, work: Pick<Assignment, "from" | "to" | "cause">, error: string): void {
  const { state } = host.store.tasks.get(work.cause.task) ?? { state: "stopped" };
  if (state === "stopped" || !host.ledger.findChat(work.from)) return;
  const text = `${nameOf(host, host.ledger.chat(work.to))} did not get its work. ${clip(error, 1000)}`;
  deliver(host, { ...fromHost(work.from, text), cause: causeOfGiving(work) });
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
  if (machineOfChat(host, work.from)) return; // its own host tells it
  const isHeld = isHeldBack(chat, work);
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

/** As here, several messages to one chat are reported together. */
function endedElsewhere(host: Host, open: Assignment[]): Assignment[] {
  if (!open.some(({ ending }) => ending)) return [];
  const live = open.filter((work) => isLive(host, work));
  return live.filter((work) => work.ending && !live.findLast((other) => !other.ending && isSameErrand(work, other)));
}

const isLastOfErrand = (work: Assignment, all: Assignment[]): boolean =>
  all.findLast((other) => isSameErrand(work, other)) === work;

const causeOfGiving = ({ cause: { task, path } }: Pick<Assignment, "cause">): Cause => ({
  task,
  path: path.slice(0, -1),
});

/** A child's first notice adds no visit, so that a coordinator can run any number of children in a row. */
function causeOfNotice(work: Assignment): Cause {
  return work.isFirst ? causeOfGiving(work) : { ...work.cause, path: [...work.cause.path, work.from] };
}

function notify(host: Host, work: Assignment, of: "end" | "need", text: string, cause = causeOfNotice(work)): void {
  deliver(host, { ...fromHost(work.from, text), notice: { about: work.to, of }, cause });
}

function fromHost(chatId: ChatId, text: string): Omit<NewDelivery, "cause"> {
  return {
    chatId,
    kind: "queued",
    message: { text, origin: { kind: "systemNotification" } },
    sender: { kind: "host" },
  };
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
  const where = chat.machine ? ` on ${chat.machine}` : "";
  return `The ${sessionOf(host, chat).agent} chat ${JSON.stringify(titleOf(host, chat))}${where} ([open](${linkTo(host, chat)}))`;
}
