// What there is to tell a person about a task, and the words for it.
import { OVER_LIMIT } from "../../host/delegation/limits.ts";
import type { Host } from "../../host/host.ts";
import { sessionOf, titleOf } from "../../host/targets.ts";
import { finalText } from "../../host/transcript.ts";
import type { NotificationEvent } from "../../config/notification-settings.ts";
import { type ChatId, shortId, type TaskId } from "../../protocol/identity.ts";
import type { Need } from "../../protocol/state.ts";
import { plainText, RATE_LIMITED, resetTimeOf } from "../../protocol/turns.ts";
import type { Notification } from "../../store/notifications.ts";
import type { Chat, Task } from "../../store/records.ts";
import { endingOf, isAtWork } from "../task-ending.ts";

export interface News {
  event: NotificationEvent;
  /** The title of the chat or schedule. */
  subject: string;
  /** What an agent said or asked for, or an error. */
  details: string;
  /** What the person can do about it. */
  advice: string;
  chatId?: ChatId;
  facts: Omit<Notification, "id" | "event" | "time" | "title" | "message">;
}

/** Returns what has not been told yet, and notes that it now has. Call it in a transaction. */
export function takeNews(host: Host, id: TaskId): News[] {
  const { watchedTasks, tasks } = host.store;
  const told = watchedTasks.toldNeeds(id);
  const task = tasks.get(id);
  if (!told || !task) return [];
  const news = [...newsOfNeeds(host, id, told), ...newsOfLimit(host, task)];
  if (isAtWork(host, id)) return news;
  watchedTasks.remove(id);
  return [...news, ...newsOfEnding(host, task)];
}

function newsOfNeeds(host: Host, task: TaskId, told: string[]): News[] {
  const waiting = host.store.turns.runningChats(task).flatMap((id) => {
    const chat = host.ledger.chat(id);
    const needs = sessionOf(host, chat).state.inputNeeded ?? [];
    const own = needs.filter((need) => need.chat === chat.uri && need.kind !== "toolClientExecution");
    return own.length > 0 ? [{ chat, needs: own }] : [];
  });
  const fresh = waiting.flatMap(({ chat, needs }) => {
    const untold = needs.filter(({ id }) => !told.includes(id));
    const details = untold.map(describeNeed).join("\n");
    const advice = `Reply with: hostler wait ${shortId(task)}`;
    return untold.length > 0 ? [about(host, chat, task, { event: "needs-input", details, advice })] : [];
  });
  if (fresh.length > 0) {
    host.store.watchedTasks.save(
      task,
      waiting.flatMap(({ needs }) => needs.map(({ id }) => id)),
    );
  }
  return fresh;
}

function describeNeed(need: Need): string {
  if (need.kind !== "chatInput") {
    return `Asks to: ${plainText(need.toolCall.invocationMessage ?? need.toolCall.displayName)}`;
  }
  const { message, questions = [] } = need.request;
  return [message, ...questions.map((question) => question.message)].filter(Boolean).join("\n");
}

function newsOfLimit(host: Host, { id, root, limitReached }: Task): News[] {
  const chat = limitReached && host.ledger.findChat(root);
  if (!chat || chat.machine) return []; // the task's home tells of it
  // A limit stays on its task while that goes quiet and wakes again.
  const key = `limit notified:${id}`;
  if (host.store.receipts.get<string>(root, key) === limitReached.message) return [];
  host.store.receipts.set(root, key, limitReached.message);
  const advice = `Raise the limit with: hostler extend ${shortId(id)}`;
  const details = limitReached.message.replace(/ The user can raise it .*$/, "");
  return [about(host, chat, id, { event: "limit", details, advice })];
}

/** There is none for a task that a person cancelled, or for each call of an outside agent. */
function newsOfEnding(host: Host, task: Task): News[] {
  const { id, root } = task;
  const chat = host.ledger.findChat(root);
  // A limit has been told already. If the task went on without what it was refused, its end is news too.
  const ending = endingOf(host, task.state === "paused" ? task : { ...task, limitReached: undefined });
  if (!chat || chat.outside) return [];
  if (ending.outcome === "completed") {
    const last = host.store.taskTurns.last(id, root);
    const turn = last && host.store.turns.at(root, last.ordinal);
    const advice = `See it all with: hostler wait ${shortId(id)}`;
    return [about(host, chat, id, { event: "finished", details: turn ? finalText(turn) : "", advice })];
  }
  if (ending.outcome !== "failed") return [];
  const { errorType, message: details } = ending.error;
  if (errorType === OVER_LIMIT) return [];
  const resetsAt = resetTimeOf(ending.error);
  const advice = resetsAt
    ? `It resets at ${new Date(resetsAt).toString()}. Resume then with: hostler resume --at-reset ${shortId(root)}`
    : `Try again with: hostler resume ${shortId(root)}`;
  const news = about(host, chat, id, { event: errorType === RATE_LIMITED ? "limit" : "failed", details, advice });
  return [{ ...news, facts: { ...news.facts, resetsAt } }];
}

function about(host: Host, chat: Chat, task: TaskId, words: Pick<News, "event" | "details" | "advice">): News {
  const { uri, agent, cwd, state } = sessionOf(host, chat);
  const facts = { task, session: uri, chat: chat.uri, agent, folder: cwd, schedule: state.origin?.automation };
  return { ...words, subject: titleOf(host, chat), chatId: chat.id, facts };
}
