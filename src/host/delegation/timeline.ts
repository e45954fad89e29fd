// Who messaged whom in a task, read from its turns and inboxes.
import type { ChatPhase, Sender, TaskEvent } from "../../protocol/extensions.ts";
import type { ChatId, TaskId } from "../../protocol/identity.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import type { ErrorInfo, Turn } from "../../protocol/state.ts";
import type { Delivery } from "../../store/records.ts";
import type { TurnHead } from "../../store/task-turns.ts";
import { timestamp } from "../clock.ts";
import type { Host } from "../host.ts";
import { clip } from "../text.ts";
import { sharesOf } from "./errands-route.ts";
import { OVER_LIMIT } from "./limits.ts";
import { phaseOfEnding } from "./outcomes.ts";
import { getTask } from "./tasks.ts";

const MAX_TURNS = 250;
const MAX_QUEUED = 50;
const MAX_STEERS_IN_A_TURN = 20;
const EXCERPT_CHARACTERS = 280;

/** With what the task's other machines have of it. */
export async function wholeTimeline(host: Host, id: TaskId): Promise<ResultOf<"x-hostler/timeline">> {
  const task = getTask(host, id);
  const own = timelineOf(host, id);
  const others = await sharesOf(host, task)?.timelines(task);
  if (!others) return own;
  return { ...own, events: [...own.events.slice(0, 1), ...[...own.events.slice(1), ...others].sort(byTime)] };
}

/** What is queued has no time, and comes last. */
const byTime = (one: TaskEvent, other: TaskEvent): number =>
  one.at && other.at ? Date.parse(one.at) - Date.parse(other.at) : Number(!one.at) - Number(!other.at);

export function timelineOf(host: Host, task: TaskId): ResultOf<"x-hostler/timeline"> {
  const { taskTurns, inbox } = host.store;
  const turns = taskTurns.latest(task, MAX_TURNS + 1);
  const past = turns
    .slice(0, MAX_TURNS)
    .toReversed()
    .flatMap((turn) => eventsOf(host, turn));
  // A person's message has the time of their own device, which may be ahead of the host's.
  const first = past.splice(0, 1);
  past.sort(byTime);
  const queued = inbox
    .waitingChats(task)
    .flatMap((chat) => inbox.of(chat).filter(({ cause, notice }) => cause.task === task && !notice))
    .slice(0, MAX_QUEUED)
    .map(({ chatId, sender, message }): TaskEvent => ({
      kind: "queued",
      ...between(host, sender, chatId, message.text),
    }));
  // A notice only passes on an ending, which is an event already.
  const events = [...first, ...past, ...queued].filter(
    ({ kind, sender }) => kind === "ending" || sender.kind !== "host",
  );
  return { events, hasEarlier: turns.length > MAX_TURNS };
}

/** To a person, a turn that a cap has cut off has not failed: it goes on when the cap is raised. */
export const shownPhase = (state: Turn["state"], error: ErrorInfo | undefined): ChatPhase =>
  error?.errorType === OVER_LIMIT ? "interrupted" : phaseOfEnding(state, error);

/** A steer starts no turn, so nothing else says when it came or from whom. */
export function noteSteer(host: Host, { chatId, sender, message }: Delivery): void {
  const turnId = (host.ledger.chat(chatId).state.activeTurn ?? host.store.turns.last(chatId))?.id ?? "";
  const steer: TaskEvent = { kind: "steer", at: timestamp(host.clock), ...between(host, sender, chatId, message.text) };
  const steers = [...steersOf(host, chatId, turnId), steer].slice(-MAX_STEERS_IN_A_TURN);
  host.store.receipts.set(chatId, steersKey(turnId), steers);
}

const steersKey = (turnId: string): string => `steers:${turnId}`;

const steersOf = (host: Host, chat: ChatId, turnId: string): TaskEvent[] =>
  host.store.receipts.get(chat, steersKey(turnId)) ?? [];

function eventsOf(host: Host, turn: TurnHead): TaskEvent[] {
  const { chat, id, sender, startedAt, text, duration = 0, state } = turn;
  const opening: TaskEvent = { kind: "message", at: startedAt, ...between(host, sender, chat, text) };
  const events = [opening, ...steersOf(host, chat, id)];
  if (!state) return events;
  const error = host.store.taskTurns.error(turn);
  const ending: TaskEvent = {
    kind: "ending",
    at: startedAt && new Date(Date.parse(startedAt) + duration).toISOString(),
    ...between(host, sender, chat, error?.message ?? host.store.taskTurns.lastWords(turn)),
    phase: shownPhase(state, error),
  };
  return [...events, ending];
}

function between(host: Host, sender: Sender, chat: ChatId, text: string): Pick<TaskEvent, "sender" | "chat" | "text"> {
  return {
    sender: sender.kind === "chat" ? { kind: "chat", chat: sender.chat } : { kind: sender.kind },
    chat: host.ledger.chat(chat).uri,
    text: clip(text, EXCERPT_CHARACTERS),
  };
}
