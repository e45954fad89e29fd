// What one task may use, and what happens when it has.
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { LIMIT_REACHED, type LimitReached, type Limits, Meta } from "../../protocol/extensions.ts";
import { type AgentId, type ChatId, shortId, type TaskId } from "../../protocol/identity.ts";
import type { Cause, Chat, Task } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { setSessionMeta } from "../labels.ts";
import { sessionOf, titleOf } from "../targets.ts";
import { clip } from "../text.ts";
import { failTurn, remark, runningTurn } from "../turns.ts";
import { sharesOf } from "./errands-route.ts";
import { getTask, isActive, refuseUnenforceableCost, updateTask } from "./tasks.ts";

/** The `errorType` of a turn that was cut off at a cap. */
export const OVER_LIMIT = "limit";
const STEPS_SHOWN = 12;

/** A refusal that the person is to hear of too. It changes nothing, so whoever catches it calls `reportLimit`. */
export class LimitError extends ProtocolError {
  readonly reached: LimitReached;

  constructor(reached: LimitReached) {
    super(ErrorCode.permissionDenied, `${reached.message} Do not retry: finish with what you have.`);
    this.reached = reached;
  }
}

export function guardCreation(host: Host, caller: Chat, agent: AgentId): void {
  const { cause } = runningTurn(caller);
  const task = getTask(host, cause.task);
  const { limits } = task;
  refuseUnenforceableCost(host, limits, agent);
  const depth = caller.ancestors.length;
  if (depth >= limits.depth) {
    const what = `delegation may go to a depth of ${limits.depth}, and this chat is at depth ${depth}`;
    throw new LimitError(describe(host, { ...cause, path: [...caller.ancestors, caller.id] }, "depth", what));
  }
  const created = countOf(host, task, "created", caller);
  if (created >= limits.created) {
    const what = `it has created ${created} of ${limits.created} sessions and chats`;
    throw new LimitError(describe(host, cause, "created", what));
  }
}

export function guardMessage(host: Host, caller: Chat, target: Chat): void {
  const { cause } = runningTurn(caller);
  const task = getTask(host, cause.task);
  const { limits } = task;
  refuseUnenforceableCost(host, limits, sessionOf(host, target).agent);
  const messages = countOf(host, task, "messages", caller);
  if (messages >= limits.messages) {
    const what = `its agents have sent ${messages} of ${limits.messages} messages`;
    throw new LimitError(describe(host, cause, "messages", what));
  }
  const reached = tooManyVisits(host, { ...cause, path: [...cause.path, target.id] });
  if (reached) throw new LimitError(reached);
}

function countOf(host: Host, task: Task, counter: keyof Task["used"], caller: Chat): number {
  return sharesOf(host, task)?.countOf(task, counter, caller) ?? task.used[counter];
}

/** For a message that would take the last step of this path. */
export function tooManyVisits(host: Host, cause: Cause): LimitReached | undefined {
  const { visits } = getTask(host, cause.task).limits;
  const earlier = cause.path.filter((id) => id === cause.path.at(-1)).length - 1;
  if (earlier < visits) return undefined;
  const what = `this chain of messages has made ${earlier} of ${visits} visits to one chat, which looks like a loop`;
  return describe(host, cause, "visits", what);
}

export function hasFreeSlot(host: Host, id: TaskId): boolean {
  const task = getTask(host, id);
  return sharesOf(host, task)?.hasSlot(task) ?? slotsInUse(host, id) < task.limits.running;
}

/** A chat that waits for others holds no slot, and nor does one that only shows a subagent. */
export function slotsInUse(host: Host, task: TaskId): number {
  const holdsSlot = (id: ChatId) =>
    !host.waits.isWaiting(id) && host.ledger.chat(id).state.interactivity !== "read-only";
  return host.store.turns.runningChats(task).filter(holdsSlot).length;
}

export function timeLeftMs(host: Host, { limits, startedAt }: Task): number | undefined {
  if (limits.seconds === undefined || startedAt === undefined) return undefined;
  return Date.parse(startedAt) + limits.seconds * 1000 - host.clock.now();
}

/** Pauses the task if it has reached a cap, or this machine's share of one. Call it only when it has work to do. */
export function pauseIfSpent(host: Host, id: TaskId): boolean {
  const task = getTask(host, id);
  return pauseIfCapped(host, task) || (sharesOf(host, task)?.pauseIfShort(task) ?? false);
}

/** The caps are on tokens, cost and time. */
export function pauseIfCapped(host: Host, task: Task): boolean {
  const { id, limits, spending } = task;
  if (task.state !== "active") return true;
  if (spending.tokens >= (limits.tokens ?? Infinity)) {
    pause(host, id, "tokens", `it has used ${spending.tokens} of ${limits.tokens} tokens`);
  } else if (spending.costUsd >= (limits.costUsd ?? Infinity)) {
    pause(host, id, "costUsd", `it has cost $${Number(spending.costUsd.toPrecision(4))} of $${limits.costUsd}`);
  } else if ((timeLeftMs(host, task) ?? Infinity) <= 0) {
    pause(host, id, "seconds", `it has run for its ${limits.seconds} seconds`);
  } else {
    return false;
  }
  return true;
}

export function pause(host: Host, id: TaskId, limit: keyof Limits, what: string): void {
  pauseAt(host, describe(host, { task: id, path: [] }, limit, what));
}

export function pauseAt(host: Host, reached: LimitReached): void {
  const id = reached.task as TaskId;
  host.ledger.transact(() => {
    updateTask(host, id, (task) => ({ ...task, state: "paused" }));
    showLimit(host, id, reached);
    cutOff(host, id, reached.message);
  });
}

/** Ends the task's turns, resumably. Its messages stay where they are. */
export function cutOff(host: Host, id: TaskId, message: string): void {
  for (const chat of host.store.turns.runningChats(id)) failTurn(host, chat, { errorType: OVER_LIMIT, message });
  for (const { chatId } of host.store.tasks.members(id)) host.scheduler.wake(chatId);
  stopSubagentsOf(host, id);
}

/** A runtime's background subagents outlive their turn, and would go on spending. */
export function stopSubagentsOf(host: Host, task: TaskId): void {
  for (const { chatId } of host.store.tasks.members(task)) {
    if (host.ledger.chat(chatId).latest?.cause.task === task) {
      host.ledger.afterCommit(() => host.runners.stopSubagents(chatId));
    }
  }
}

/** Tells the person once, however many calls are refused after it. */
export function reportLimit(host: Host, reached: LimitReached, where?: ChatId): void {
  const task = reached.task as TaskId;
  // The task may have been stopped, or the chat deleted, since the call was refused.
  if (!isActive(host, task) || getTask(host, task).limitReached) return;
  host.ledger.transact(() => {
    showLimit(host, task, reached);
    if (where && host.ledger.findChat(where)) remark(host, where, reached.message);
  });
}

/** Shows or clears a limit on the task, and on the session where the person began it. */
export function showLimit(host: Host, id: TaskId, limitReached: LimitReached | undefined): void {
  const root = host.ledger.findChat(updateTask(host, id, (task) => ({ ...task, limitReached })).root);
  if (!root || root.machine) return;
  const shown = sessionOf(host, root).state._meta?.[Meta.limit] as LimitReached | undefined;
  if (limitReached || shown?.task === id) setSessionMeta(host, root.sessionId, Meta.limit, limitReached);
}

/** The path names chats by their titles, which not every reader may see. A message may be quoted, and cut short. */
export const withoutPath = (text: string): string =>
  text.includes(LIMIT_REACHED) ? text.replace(/ Path: .*?(?= The user can raise it|$)/gs, "") : text;

function describe(host: Host, { task, path }: Cause, limit: keyof Limits, what: string): LimitReached {
  const names = path.slice(-STEPS_SHOWN).map((id) => {
    const chat = host.ledger.findChat(id);
    return `${chat ? `"${clip(titleOf(host, chat), 24)}"` : "deleted"} (${shortId(id)})`;
  });
  const route = names.length > 0 ? ` Path: ${path.length > STEPS_SHOWN ? "… → " : ""}${names.join(" → ")}.` : "";
  const name = shortId(task);
  const cure = `The user can raise it with \`hostler extend ${name}\`, or end the task with \`hostler cancel --tree ${name}\`.`;
  return { task, limit, message: `${LIMIT_REACHED}: ${what}.${route} ${cure}` };
}
