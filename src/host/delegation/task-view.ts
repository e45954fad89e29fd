// A task as a person sees it.
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import type { TaskChat, TaskInfo } from "../../protocol/extensions.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { Task, TaskMember } from "../../store/records.ts";
import { timestamp } from "../clock.ts";
import type { Host } from "../host.ts";
import { resolveTarget, sessionOf, SHORTEST_PREFIX, titleOf } from "../targets.ts";
import { outcomeOf, unfinishedPhase } from "./outcomes.ts";
import { isLive, runnableMessages } from "./progress.ts";
import { getTask } from "./tasks.ts";

/** Takes a task's id or the start of it, or else a session or chat, meaning the task of its latest turn. */
export function resolveTask(host: Host, spelling: string): TaskId {
  const [task, other] =
    spelling.length < SHORTEST_PREFIX ? [] : host.store.tasks.withIdPrefix(spelling.toLowerCase(), 2);
  if (task && !other) return task.id;
  const chat = resolveTarget(host, spelling);
  const id = chat.latest?.cause.task ?? host.store.inbox.of(chat.id)[0]?.cause.task;
  if (!id) throw new ProtocolError(ErrorCode.notFound, "That chat has had no message yet, so it is in no task.");
  return id;
}

export function describeTask(host: Host, id: TaskId): TaskInfo {
  const task = getTask(host, id);
  const members = host.store.tasks.members(id);
  const { state, limits, used, spending, limitReached, startedAt = timestamp(host.clock) } = task;
  const chats = members.map((member) => describeMember(host, member));
  return { id, startedAt, state, quiet: isQuiet(host, task, members), limits, used, spending, limitReached, chats };
}

function describeMember(host: Host, { chatId, broughtBy, spending }: TaskMember): TaskChat {
  const chat = host.ledger.chat(chatId);
  const session = sessionOf(host, chat);
  return {
    chat: chat.uri,
    session: session.uri,
    parent: broughtBy && host.ledger.findChat(broughtBy)?.uri,
    agent: session.agent,
    model: chat.model?.id,
    title: titleOf(host, chat),
    phase: unfinishedPhase(host, chat) ?? (chat.latest ? outcomeOf(host, chat).phase : "queued"),
    spending,
  };
}

function isQuiet(host: Host, { id }: Task, members: TaskMember[]): boolean {
  const hasWork = members.some(({ chatId }) => {
    const chat = host.ledger.chat(chatId);
    const isRunning = chat.latest?.cause.task === id && (chat.state.activeTurn || host.runners.expectsTurn(chatId));
    return isRunning || runnableMessages(host, chat).some(({ cause }) => cause.task === id);
  });
  return !hasWork && !host.store.assignments.inTask(id).some((work) => isLive(host, work));
}
