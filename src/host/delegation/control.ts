// Stopping delegated work, and letting it go on past a limit.
import { invalid } from "../../protocol/errors.ts";
import type { Limits, TaskTerms } from "../../protocol/extensions.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { Chat, Task } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { withdraw } from "../inbox.ts";
import { sessionOf } from "../targets.ts";
import { cancelTurn, resumeTurn } from "../turns.ts";
import { assignmentOf, closeAssignment } from "./assignments.ts";
import { OVER_LIMIT, pauseIfSpent, showLimit, stopSubagentsOf } from "./limits.ts";
import { reportEnd, withdrawNotices } from "./notices.ts";
import { getTask, refuseUnenforceableCost, updateTask, withTerms } from "./tasks.ts";

/** Cancels the task's turns and drops its queued messages. Nobody gets a notice. */
export function stopTask(host: Host, id: TaskId): void {
  const { ledger, store } = host;
  ledger.transact(() => {
    updateTask(host, id, (task) => ({ ...task, state: "stopped" }));
    showLimit(host, id, undefined);
    for (const work of [...store.assignments.inTask(id), ...store.assignments.inTask(id, "withheld")])
      closeAssignment(host, work);
    for (const chat of store.inbox.waitingChats(id)) {
      for (const delivery of store.inbox.of(chat))
        if (delivery.cause.task === id && !delivery.inFlight) withdraw(host, delivery);
    }
    for (const chat of store.turns.runningChats(id)) cancelTurn(host, chat);
    stopSubagentsOf(host, id);
  });
}

/** With no terms, doubles the limit that was reached. Then all that the limit held back goes on. */
export function extendTask(host: Host, id: TaskId, terms: TaskTerms): void {
  const { ledger, store, scheduler } = host;
  ledger.transact(() => {
    const old = getTask(host, id);
    if (old.state === "stopped") throw invalid("That task was stopped. Send a new message to start another.");
    const namesNothing = !terms.allowDelegation && !terms.grantLevel && Object.keys(terms.limits ?? {}).length === 0;
    const task = updateTask(host, id, () => ({
      ...withTerms(old, namesNothing ? { limits: doubled(host, old) } : terms),
      state: "active",
    }));
    const members = store.tasks.members(id).map(({ chatId }) => ledger.chat(chatId));
    for (const chat of members) refuseUnenforceableCost(host, task.limits, sessionOf(host, chat).agent);
    showLimit(host, id, undefined);
    host.confirmations.review();
    if (old.state === "paused" && pauseIfSpent(host, id)) return;
    for (const work of store.assignments.inTask(id, "withheld")) store.assignments.save({ ...work, state: "open" });
    for (const chat of members) {
      resumeIfCutOff(host, chat, id);
      scheduler.wake(chat.id);
    }
  });
}

/**
 * Stops a descendant of `caller` and all that it started, and returns the chats that had anything to stop.
 * What a person sent to any of them is not an agent's to cancel.
 */
export function cancelBranch(host: Host, caller: Chat, target: Chat): Chat[] {
  const { ledger, store } = host;
  const branch = new Set([target.id, ...store.chats.descendants(target)]);
  const stopped = new Set<ChatId>();
  const isOwn = (from: ChatId | undefined) => from === caller.id || (from !== undefined && branch.has(from));

  for (const id of branch) {
    const chat = ledger.chat(id);
    // What the branch has sent to other chats, and has not run yet, is part of what it started.
    for (const work of store.assignments.givenBy(id)) {
      const queued = store.inbox.get(work.to, work.id);
      if (queued && !queued.inFlight && !branch.has(work.to)) withdraw(host, queued);
      closeAssignment(host, work);
    }
    for (const work of store.assignments.givenTo(id)) if (isOwn(work.from)) closeAssignment(host, work);
    withdrawNotices(host, caller.id, id);
    for (const delivery of store.inbox.of(id)) {
      if (delivery.sender.kind === "person" || delivery.inFlight) continue;
      const work = assignmentOf(host, delivery);
      withdraw(host, delivery);
      if (work?.state === "open" && !isOwn(work.from)) reportEnd(host, work);
      stopped.add(id);
    }
    if (chat.latest?.sender.kind === "person") continue;
    if (chat.state.activeTurn || host.runners.expectsTurn(id)) stopped.add(id);
    cancelTurn(host, id);
    ledger.afterCommit(() => host.runners.stopSubagents(id));
  }
  return [...stopped].map((id) => ledger.chat(id));
}

function resumeIfCutOff(host: Host, chat: Chat, task: TaskId): void {
  if (chat.state.activeTurn || chat.latest?.cause.task !== task) return;
  const last = host.store.turns.last(chat.id);
  const end = last?.responseParts.at(-1);
  if (last && end?.kind === "error" && end.resumable && end.error.errorType === OVER_LIMIT)
    resumeTurn(host, chat, last.id);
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
