// Stopping delegated work, and letting it go on past a limit.
import { invalid } from "../../protocol/errors.ts";
import type { Limits, TaskTerms } from "../../protocol/extensions.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import { isResumable } from "../../protocol/reducers/index.ts";
import { turnError } from "../../protocol/turns.ts";
import type { Cause, Chat, Task } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { discard } from "../inbox.ts";
import { sessionOf } from "../targets.ts";
import { cancelTurn, resumeTurn } from "../turns.ts";
import { assignmentOf, closeAssignment, unreportedWork } from "./assignments.ts";
import { type CalledOff, machineOfChat } from "./errands-route.ts";
import { OVER_LIMIT, pauseIfSpent, showLimit, stopSubagentsOf } from "./limits.ts";
import { reportEnd, withdrawNotices } from "./notices.ts";
import { reachable } from "./progress.ts";
import { getTask, refuseUnenforceableCost, updateTask, withTerms } from "./tasks.ts";

/** Cancels the task's turns and drops its queued messages. Nobody gets a notice. */
export function stopTask(host: Host, id: TaskId): void {
  const { ledger, store } = host;
  ledger.transact(() => {
    updateTask(host, id, (task) => ({ ...task, state: "stopped" }));
    showLimit(host, id, undefined);
    for (const work of [...store.assignments.inTask(id), ...store.assignments.inTask(id, "withheld")]) {
      closeAssignment(host, work);
    }
    for (const chat of store.inbox.waitingChats(id)) {
      for (const delivery of store.inbox.of(chat)) if (delivery.cause.task === id) discard(host, delivery);
    }
    for (const chat of store.turns.runningChats(id)) cancelTurn(host, chat);
    stopSubagentsOf(host, id);
  });
}

/** With no terms, doubles the limit that was reached. Then all that the limit held back goes on. */
export function extendTask(host: Host, id: TaskId, terms: TaskTerms): void {
  const { ledger, store } = host;
  ledger.transact(() => {
    const old = getTask(host, id);
    if (old.share?.role === "holder") throw invalid(`That task began on ${old.share.home}. Extend it there.`);
    if (old.state === "stopped") throw invalid("That task was stopped. Send a new message to start another.");
    const namesNothing = !terms.allowDelegation && !terms.grantLevel && Object.keys(terms.limits ?? {}).length === 0;
    const task = updateTask(host, id, () => withTerms(old, namesNothing ? { limits: doubled(host, old) } : terms));
    for (const { chatId } of store.tasks.members(id)) {
      refuseUnenforceableCost(host, task.limits, sessionOf(host, ledger.chat(chatId)).agent);
    }
    showLimit(host, id, undefined);
    goOn(host, id);
  });
}

/** For a task whose limits have risen. All that they held back goes on, unless it is still at a cap. */
export function goOn(host: Host, id: TaskId): void {
  const { ledger, store, scheduler } = host;
  const { state } = getTask(host, id);
  updateTask(host, id, (task) => ({ ...task, state: "active" }));
  host.confirmations.review();
  if (state !== "active" && pauseIfSpent(host, id)) return;
  for (const work of store.assignments.inTask(id, "withheld")) store.assignments.save({ ...work, state: "open" });
  for (const { chatId } of store.tasks.members(id)) {
    resumeIfCutOff(host, ledger.chat(chatId), id);
    scheduler.wake(chatId);
  }
}

/**
 * Stops a descendant of `caller` and all that it started, and returns the chats that had anything to stop.
 * A task that a person began in one of them is not an agent's to cancel.
 */
export function cancelBranch(host: Host, caller: Chat, target: Chat): Chat[] {
  const branch = [target.id, ...host.store.chats.descendants(target)];
  for (const work of unreportedWork(host, "givenBy", caller.id)) {
    if (branch.includes(work.to) && isMeant({ branch }, work.cause)) closeAssignment(host, work);
  }
  const stopped = callOff(host, branch, { branch }, "here");
  for (const id of branch) withdrawNotices(host, caller.id, id);
  return stopped;
}

/** A person stops one chat's part in a task, and that of all whom it brought in. Whoever gave them work is told. */
export function stopBranch(host: Host, task: TaskId, top: ChatId, asked: Asked = "here"): void {
  const { assignments, tasks } = host.store;
  if (!tasks.member(task, top)) throw invalid("That chat has no part in this task.");
  const members = tasks.members(task);
  const broughtInBy = (id: ChatId) => members.flatMap(({ chatId, broughtBy }) => (broughtBy === id ? [chatId] : []));
  const branch = reachable(top, broughtInBy);
  host.ledger.transact(() => {
    for (const work of assignments.inTask(task)) {
      if (branch.has(work.to)) assignments.save({ ...work, stoppedAfter: host.ledger.chat(work.to).latest?.ordinal });
    }
    callOff(host, [...branch], { task }, asked);
    host.scheduler.wake(top, task);
  });
}

/** This machine's part of a stop that was asked for on another. */
export function callOffFrom(host: Host, top: Chat, which: CalledOff): void {
  if ("task" in which) return stopBranch(host, which.task, top.id, "elsewhere");
  const branch = [top.id, ...host.store.chats.descendants(top)];
  callOff(host, branch, { branch: [...new Set([...which.branch, ...branch])] }, "elsewhere");
}

type Asked = "here" | "elsewhere";

const isMeant = (which: CalledOff, { task, path: [root] }: Cause): boolean =>
  "task" in which ? task === which.task : !which.branch.some((id) => id === root);

/** Each machine passes a stop on to the chats that its own created, since it may know of some that no other does. */
function passOn(host: Host, branch: ChatId[], which: CalledOff, asked: Asked): Chat[] {
  const standIns = branch.flatMap((id) => (machineOfChat(host, id) ? [host.ledger.chat(id)] : []));
  for (const chat of standIns) {
    const creator = branch.find((id) => id === chat.ancestors.at(-1));
    if (creator ? !machineOfChat(host, creator) : asked === "here") host.fleet?.errands.callOff(chat, which);
  }
  return standIns;
}

/** Ends the turns, messages and errands of these chats that have such a cause. Returns those that may have had any. */
function callOff(host: Host, branch: ChatId[], which: CalledOff, asked: Asked): Chat[] {
  const { ledger, store } = host;
  const elsewhere = passOn(host, branch, which, asked);
  const given = branch.flatMap((id) => unreportedWork(host, "givenBy", id));
  for (const work of given.filter(({ cause }) => isMeant(which, cause))) {
    closeAssignment(host, work);
    // What the branch has sent to other chats, and has not run yet, is part of what it started.
    const queued = branch.includes(work.to) ? undefined : store.inbox.get(work.to, work.id);
    if (queued) discard(host, queued);
    if (machineOfChat(host, work.to)) host.fleet?.errands.takeBack(work);
  }

  const stopped = branch.flatMap((id) => {
    const chat = ledger.chat(id);
    const queued = store.inbox.of(id).filter(({ cause }) => isMeant(which, cause));
    for (const delivery of queued) {
      discard(host, delivery);
      const work = assignmentOf(host, delivery);
      if (work?.state === "open") reportEnd(host, work);
    }
    const isAtWork =
      chat.latest && isMeant(which, chat.latest.cause) && (chat.state.activeTurn ?? host.runners.expectsTurn(id));
    if (isAtWork) {
      cancelTurn(host, id);
      ledger.afterCommit(() => host.runners.stopSubagents(id));
    }
    return isAtWork || queued.length > 0 ? [id] : [];
  });
  return [...stopped.map((id) => ledger.chat(id)), ...elsewhere];
}

function resumeIfCutOff(host: Host, chat: Chat, task: TaskId): void {
  if (chat.state.activeTurn || chat.latest?.cause.task !== task) return;
  const last = host.store.turns.last(chat.id);
  if (last && isResumable(last) && turnError(last)?.errorType === OVER_LIMIT) resumeTurn(host, chat, last.id);
}

/** Twice what has been used, where that has overshot the limit. */
function doubled(host: Host, { limitReached, limits, spending, startedAt }: Task): Partial<Limits> {
  if (!limitReached) throw invalid("That task has reached no limit. Name the limit that you want to change.");
  const { limit } = limitReached;
  const old = limits[limit] ?? 0;
  // Time goes on passing while a task is paused, so it gets its span again from now.
  if (limit === "seconds") return { seconds: Math.ceil((host.clock.now() - Date.parse(startedAt ?? "")) / 1000 + old) };
  const used = limit === "tokens" || limit === "costUsd" ? spending[limit] : 0;
  return { [limit]: Math.max(old, used) * 2 || 1 };
}
