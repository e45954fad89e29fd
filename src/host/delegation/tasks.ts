// A task is all the work that descends from one message of a person. Limits and grants belong to it.
import { randomUUID } from "node:crypto";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import { exceedsLevel, type Limits, type Spending, type TaskTerms } from "../../protocol/extensions.ts";
import type { AgentId, ChatId, TaskId } from "../../protocol/identity.ts";
import type { Cause, Chat, Task } from "../../store/records.ts";
import { timestamp } from "../clock.ts";
import type { Host } from "../host.ts";
import { sessionOf } from "../targets.ts";

export const NOTHING_SPENT: Spending = { tokens: 0, costUsd: 0, costUnknown: false };

export function createTask(host: Host, chat: Chat, terms: TaskTerms = {}, id = randomUUID() as TaskId): Cause {
  const blank: Task = {
    id,
    state: "active",
    root: chat.id,
    limits: host.limits,
    used: { created: 0, messages: 0 },
    spending: NOTHING_SPENT,
    allowDelegation: false,
  };
  const task = withTerms(blank, terms);
  refuseUnenforceableCost(host, task.limits, sessionOf(host, chat).agent);
  host.store.tasks.save(task);
  return { task: id, path: [chat.id] };
}

export function withTerms(task: Task, { limits, allowDelegation, grantLevel }: TaskTerms): Task {
  const keepsGrant = !grantLevel || (task.grantLevel && exceedsLevel(task.grantLevel, grantLevel));
  return {
    ...task,
    limits: { ...task.limits, ...limits },
    allowDelegation: task.allowDelegation || allowDelegation === true || grantLevel !== undefined,
    grantLevel: keepsGrant ? task.grantLevel : grantLevel,
  };
}

export function getTask(host: Host, id: TaskId): Task {
  const task = host.store.tasks.get(id);
  if (!task) throw new ProtocolError(ErrorCode.notFound, `There is no task ${id}. Its chats may have been deleted.`);
  return task;
}

export const isActive = (host: Host, id: TaskId): boolean => host.store.tasks.get(id)?.state === "active";

export function updateTask(host: Host, id: TaskId, change: (task: Task) => Task): Task {
  const task = change(getTask(host, id));
  host.store.tasks.save(task);
  host.scheduler.announce(id);
  return task;
}

export function joinTask(host: Host, task: TaskId, chatId: ChatId, broughtBy?: ChatId): void {
  const { tasks } = host.store;
  if (!tasks.member(task, chatId)) tasks.saveMember(task, { chatId, broughtBy, spending: NOTHING_SPENT });
}

/** Notes that a turn of the task is starting in this chat. */
export function enterTask(host: Host, chat: Chat, { task }: Cause): void {
  // A fork can outlive the task of the history that it copied.
  if (!host.store.tasks.get(task)) createTask(host, chat, {}, task);
  joinTask(host, task, chat.id);
  updateTask(host, task, (old) => ({ ...old, startedAt: old.startedAt ?? timestamp(host.clock) }));
}

/** Resuming one of its turns takes back a stop, but not a cap. */
export function reopenTask(host: Host, chat: Chat, cause: Cause): void {
  enterTask(host, chat, cause);
  const { state, limitReached } = getTask(host, cause.task);
  if (state === "paused" || state === "short") throw invalid(limitReached?.message ?? "The task is paused.");
  updateTask(host, cause.task, (task) => ({ ...task, state: "active" }));
}

export function refuseUnenforceableCost(host: Host, limits: Limits, agentId: AgentId): void {
  // An agent that the host does not run, such as an outside caller, spends nothing of the task's.
  if (limits.costUsd === undefined || !host.catalog.has(agentId)) return;
  const agent = host.catalog.agent(agentId);
  if (agent.capabilities?.cost) return;
  throw invalid(
    `${agent.displayName} reports no cost, so a cap of $${limits.costUsd} cannot be enforced on it. ` +
      "Use a cap on tokens, or an agent that reports its cost.",
  );
}
