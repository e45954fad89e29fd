// The life of a turn in the host's state. What the runtime does about it follows from the commit.
import { randomUUID } from "node:crypto";
import type { ActionOf, ActionOrigin } from "../protocol/actions.ts";
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { Meta, type Sender } from "../protocol/extensions.ts";
import type { ChatId } from "../protocol/identity.ts";
import { MAX_TURN_BYTES, MAX_TURN_PARTS } from "../protocol/limits.ts";
import { isResumable } from "../protocol/reducers/index.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import type { ActiveTurn, ErrorInfo, Message } from "../protocol/state.ts";
import type { Cause, Chat, TurnOrigin } from "../store/records.ts";
import { timestamp } from "./clock.ts";
import { oweNewsAgain } from "./delegation/resumed-work.ts";
import { enterTask, reopenTask } from "./delegation/tasks.ts";
import type { Host } from "./host.ts";
import { isArchived, listSession, markArchived, markRead, moveToTop, showModel, titleFrom } from "./labels.ts";

/** The `errorType` of a turn that the host did not live to finish. */
export const INTERRUPTED = "interrupted";

/** For an agent whose call comes after its turn. */
export const TURN_ENDED = "The turn has ended, so nothing was done.";

export const CLI_TURNS_MISSING = "Any turns that you added in the agent's own CLI may be missing above.";

export interface NewTurn {
  message: Message;
  sender: Sender;
  cause: Cause;
  queuedMessageId?: string;
  /** For a turn that a client began: its action's id and time, and whom to echo it to. */
  client?: { turnId: string; startedAt: string; origin: ActionOrigin };
}

export type TurnEnd = ActionOf<"chat/turnComplete" | "chat/turnCancelled" | "chat/error">;

/** Stamps a message with who sent it and why, over anything that a client claimed. */
export function stamp(message: Message, sender: Sender, cause: Cause): Message {
  return { ...message, _meta: { ...message._meta, [Meta.sender]: sender, [Meta.cause]: cause } };
}

export function startTurn(host: Host, chatId: ChatId, turn: NewTurn): void {
  openTurn(host, chatId, turn);
  host.ledger.afterCommit(() => host.runners.follow(chatId));
}

/** Records a turn without sending anything to the runtime, which is all that one begun by the runtime needs. */
export function openTurn(
  host: Host,
  chatId: ChatId,
  { message, sender, cause, queuedMessageId, client }: NewTurn,
): void {
  const { ledger } = host;
  const chat = ledger.chat(chatId);
  refuseBusy(chat);
  const ordinal = (chat.latest?.ordinal ?? -1) + 1;
  ledger.updateChat(chatId, { latest: { ordinal, sender, cause }, model: message.model ?? chat.model });
  enterTask(host, chat, cause);
  const turnId = client?.turnId ?? randomUUID();
  // The list of sessions is ordered by it, so a client whose clock is ahead must not set it.
  const isPast = client && Date.parse(client.startedAt) <= host.clock.now();
  const startedAt = isPast ? client.startedAt : timestamp(host.clock);
  ledger.applyToChat(
    chatId,
    { type: "chat/turnStarted", turnId, startedAt, message: stamp(message, sender, cause), queuedMessageId },
    client?.origin,
  );
  if (sender.kind === "person" || sender.kind === "chat") {
    titleFrom(host, chat, message.text);
    if (isArchived(host, chat)) markArchived(host, chat, false);
  }
  leaveCli(host, chat);
  host.turnLog.started(chatId, turnId);
  showModel(host, chat, (message.model ?? chat.model)?.id);
  markRead(host, chat, false);
  listSession(host, chat.sessionId);
  moveToTop(host, chat.sessionId);
}

export function resumeTurn(host: Host, chat: Chat, turnId: string, origin?: ActionOrigin): void {
  refuseBusy(chat);
  const last = host.store.turns.last(chat.id);
  if (!chat.latest || last?.id !== turnId || !isResumable(last)) {
    throw invalid("Only a chat's last turn can be resumed, and only if it failed in a way that allows it.");
  }
  if (chat.handOver) return host.ledger.afterCommit(() => void resumeOnceBack(host, chat.id, turnId));
  reopenTask(host, chat, chat.latest.cause);
  oweNewsAgain(host, chat.id, chat.latest.cause);
  host.ledger.requireSync();
  host.ledger.applyToChat(chat.id, { type: "chat/turnResume", turnId }, origin);
  leaveCli(host, chat);
  host.turnLog.started(chat.id, turnId);
  host.ledger.afterCommit(() => host.runners.follow(chat.id));
}

export function endTurn(host: Host, chatId: ChatId, end: TurnEnd, origin?: ActionOrigin): void {
  const { ledger } = host;
  ledger.transact(() => {
    const chat = ledger.chat(chatId);
    if (chat.state.activity) ledger.applyToChat(chatId, { type: "chat/activityChanged" });
    const longestMs = Math.max(0, host.clock.now() - Date.parse(runningTurn(chat).turn.startedAt));
    ledger.applyToChat(chatId, { ...end, duration: Math.min(end.duration, longestMs) }, origin);
    host.turnLog.ended(chatId, end);
    markRead(host, chat, false);
    host.scheduler.wake(chatId);
    host.scheduler.wakeTask(runningTurn(chat).cause.task);
    ledger.afterCommit(() => {
      host.runners.follow(chatId);
      host.confirmations.withdraw(chatId);
      host.questions.withdraw(chatId);
      host.waits.withdraw(chatId);
      host.clientTools.withdraw(chatId);
    });
  });
}

/** Like `cancelTurn` and `failTurn`, it does nothing to a chat that has no turn running. */
export function completeTurn(host: Host, chatId: ChatId): void {
  endRunning(host, chatId, (ending) => ({ type: "chat/turnComplete", ...ending }));
}

export function cancelTurn(host: Host, chatId: ChatId): void {
  endRunning(host, chatId, (ending) => ({ type: "chat/turnCancelled", ...ending }));
}

export function failTurn(host: Host, chatId: ChatId, error: ErrorInfo, atMs?: number): void {
  const resumable = host.ledger.chat(chatId).state.interactivity !== "read-only";
  endRunning(
    host,
    chatId,
    (ending) => ({ type: "chat/error", ...ending, part: { kind: "error", error, resumable } }),
    atMs,
  );
}

/** It cannot be resumed, since it would be as long as before. The conversation goes on with the next message. */
export function endOverlongTurn(host: Host, chatId: ChatId, turnId: string): void {
  if (host.ledger.findChat(chatId)?.state.activeTurn?.id !== turnId) return;
  const message =
    `This turn was stopped at the limit of ${MAX_TURN_BYTES / MEGABYTE} MB or ${MAX_TURN_PARTS.toLocaleString("en")} parts. ` +
    "All of it is kept. Send a message to let the agent go on.";
  const part = { kind: "error" as const, error: { errorType: "tooLong", message }, resumable: false };
  endRunning(host, chatId, (ending) => ({ type: "chat/error", ...ending, part }));
}

export function runningTurn({ state, latest }: Chat): TurnOrigin & { turn: ActiveTurn } {
  if (!state.activeTurn || !latest) throw invalid("The chat has no turn running.");
  return { ...latest, turn: state.activeTurn };
}

/** Puts a remark of the host's or the runtime's into the running turn, if there is one. */
export function remark(host: Host, chatId: ChatId, content: string): void {
  const turnId = host.ledger.chat(chatId).state.activeTurn?.id;
  if (turnId === undefined) return;
  host.ledger.applyToChat(chatId, { type: "chat/responsePart", turnId, part: { kind: "systemNotification", content } });
}

/** For a resume that no client is waiting for. It lapses if the person has gone on in the CLI. */
async function resumeOnceBack(host: Host, id: ChatId, turnId: string): Promise<void> {
  const { ledger } = host;
  await host.handOvers.takeBack(id);
  ledger.guarded(() => {
    const chat = ledger.findChat(id);
    if (!chat || chat.handOver || chat.state.activeTurn || host.store.turns.last(id)?.id !== turnId) return;
    ledger.transact(() => resumeTurn(host, chat, turnId));
  });
}

/** A turn that could not wait for the chat to be taken back ends the hand-over too, or it would be taken for the CLI's. */
function leaveCli(host: Host, { id, handOver, remarkDue }: Chat): void {
  const text = handOver ? CLI_TURNS_MISSING : remarkDue;
  if (!text) return;
  host.ledger.updateChat(id, { handOver: undefined, remarkDue: undefined });
  remark(host, id, text);
}

function endRunning(
  host: Host,
  chatId: ChatId,
  toAction: (ending: { turnId: string; duration: number }) => TurnEnd,
  atMs = host.clock.now(),
): void {
  const turn = host.ledger.chat(chatId).state.activeTurn;
  if (turn) {
    endTurn(host, chatId, toAction({ turnId: turn.id, duration: Math.max(0, atMs - Date.parse(turn.startedAt)) }));
  }
}

function refuseBusy(chat: Chat): void {
  if (chat.state.activeTurn) {
    throw new ProtocolError(
      ErrorCode.turnInProgress,
      "A turn is already running. Queue the message, or cancel the turn.",
    );
  }
}
