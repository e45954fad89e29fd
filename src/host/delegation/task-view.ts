// A task as a person sees it.
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import type { ChatPhase, TaskChat, TaskInfo } from "../../protocol/extensions.ts";
import type { SessionId, TaskId } from "../../protocol/identity.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import type { Chat, Task, TaskMember } from "../../store/records.ts";
import { timestamp } from "../clock.ts";
import type { Host } from "../host.ts";
import { resolveNamed } from "../named-targets.ts";
import { sessionOf, SHORTEST_PREFIX, titleOf } from "../targets.ts";
import { headline } from "../text.ts";
import { sharesOf } from "./errands-route.ts";
import { phaseElsewhere, unfinishedPhase } from "./outcomes.ts";
import { isLive, runnableMessages } from "./progress.ts";
import { getTask } from "./tasks.ts";
import { shownPhase } from "./timeline.ts";

const TASKS_PER_PAGE = 50;

/** Takes a task's id or the start of it, or else a session or chat, meaning the task of its latest turn. */
export function resolveTask(host: Host, spelling: string): TaskId {
  const [task, other] =
    spelling.length < SHORTEST_PREFIX ? [] : host.store.tasks.withIdPrefix(spelling.toLowerCase(), 2);
  if (task && !other) return task.id;
  const chat = resolveNamed(host, spelling);
  const id =
    // Turns from a runtime's own CLI belong to no task.
    (chat.latest && host.store.tasks.get(chat.latest.cause.task)?.id) ??
    host.store.inbox.of(chat.id)[0]?.cause.task ??
    host.store.turns.originsFrom(chat.id, 0).findLast(({ cause }) => host.store.tasks.get(cause.task))?.cause.task ??
    (chat.machine && host.store.tasks.ofSession(chat.sessionId, 1, 0)[0]?.id);
  if (!id) {
    throw new ProtocolError(ErrorCode.notFound, "That chat has had no message yet in Hostler, so it is in no task.");
  }
  return id;
}

/** One machine's wait for a larger share is no pause of the task: it ends by itself. */
export const shownState = ({ state }: Task): TaskInfo["state"] => (state === "short" ? "active" : state);

export function describeTask(host: Host, id: TaskId): TaskInfo {
  const task = getTask(host, id);
  const members = host.store.tasks.members(id);
  const state = shownState(task);
  const { limits, used, spending, limitReached, startedAt = timestamp(host.clock) } = task;
  const chats = members.map((member) => describeMember(host, id, member));
  return { id, startedAt, state, quiet: isQuiet(host, task, members), limits, used, spending, limitReached, chats };
}

export function tasksOf(host: Host, session: SessionId, offset = 0): ResultOf<"x-hostler/tasks"> {
  const { tasks, taskTurns } = host.store;
  const found = tasks.ofSession(session, TASKS_PER_PAGE + 1, offset);
  return {
    tasks: found.slice(0, TASKS_PER_PAGE).map(({ id, root, startedAt }) => ({
      id,
      startedAt,
      title: headline(taskTurns.first(id, root)?.text ?? ""),
      chats: tasks.members(id).length,
    })),
    nextCursor: found.length > TASKS_PER_PAGE ? offset + TASKS_PER_PAGE : undefined,
  };
}

function describeMember(host: Host, task: TaskId, member: TaskMember): TaskChat {
  const { chatId, broughtBy, spending } = member;
  const chat = host.ledger.chat(chatId);
  const session = sessionOf(host, chat);
  const last = host.store.taskTurns.last(task, chatId);
  return {
    chat: chat.uri,
    session: session.uri,
    parent: broughtBy && host.ledger.findChat(broughtBy)?.uri,
    agent: session.agent,
    model: chat.model?.id ?? (chat.state.activeTurn?.usage ?? last?.usage)?.model,
    title: titleOf(host, chat),
    machine: chat.machine
      ? { name: chat.machine, isReachable: host.fleet?.isReachable(chat.machine) ?? false }
      : undefined,
    phase: phaseOfMember(host, task, member, last),
    spending,
  };
}

/** A chat that has gone on to another task keeps the phase in which it left this one. */
export function phaseOfMember(
  host: Host,
  task: TaskId,
  member: TaskMember,
  last = host.store.taskTurns.last(task, member.chatId),
): ChatPhase {
  const { assignments, inbox, taskTurns } = host.store;
  const chat = host.ledger.chat(member.chatId);
  if (chat.machine) return member.phase ?? phaseUnreported(host, task, chat);
  const pending = [...inbox.of(chat.id), ...assignments.givenTo(chat.id), ...assignments.givenBy(chat.id)];
  const isPending = pending.some(({ cause }) => cause.task === task);
  const unfinished = (isPending || chat.latest?.cause.task === task) && unfinishedPhase(host, chat);
  if (unfinished) return unfinished;
  if (last?.state) return shownPhase(last.state, taskTurns.error(last));
  return isPending ? "queued" : "cancelled";
}

/** Only a task's home hears of every chat's phase. */
function phaseUnreported(host: Host, task: TaskId, chat: Chat): ChatPhase {
  const { assignments, tasks } = host.store;
  const phase = phaseElsewhere(chat);
  if (phase !== "queued" || tasks.get(task)?.share?.role === "home" || assignments.givenTo(chat.id).length > 0) {
    return phase;
  }
  return assignments.givenBy(chat.id).length > 0 ? "waiting" : "completed";
}

export function isQuiet(host: Host, task: Task, members: TaskMember[]): boolean {
  const { id } = task;
  if (task.state === "short" || sharesOf(host, task)?.isQuietElsewhere(task) === false) return false;
  const hasWork = members.some(({ chatId }) => {
    const chat = host.ledger.chat(chatId);
    const isRunning = chat.latest?.cause.task === id && (chat.state.activeTurn || host.runners.expectsTurn(chatId));
    return isRunning || runnableMessages(host, chat).some(({ cause }) => cause.task === id);
  });
  return !hasWork && !host.store.assignments.inTask(id).some((work) => isLive(host, work));
}
