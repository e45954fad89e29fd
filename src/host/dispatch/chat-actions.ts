import type { ActionOf } from "../../protocol/actions.ts";
import { invalid } from "../../protocol/errors.ts";
import { ALREADY_RECEIVED } from "../../protocol/extensions.ts";
import type { ClientAction } from "../../protocol/schemas/index.ts";
import type { Chat } from "../../store/records.ts";
import { assignmentOf } from "../delegation/assignments.ts";
import { pauseIfSpent } from "../delegation/limits.ts";
import { reportEnd } from "../delegation/notices.ts";
import { isActive } from "../delegation/tasks.ts";
import { truncateChat } from "../history.ts";
import type { Host } from "../host.ts";
import {
  consumedMessage,
  digestOf,
  HANDED_OVER,
  hold,
  release,
  reorderQueue,
  revise,
  startFromInbox,
  wasRemovedByAnother,
  withdraw,
} from "../inbox.ts";
import { markArchived, markRead } from "../labels.ts";
import { refuseReadOnly } from "../targets.ts";
import { endTurn, resumeTurn, runningTurn } from "../turns.ts";
import type { Dispatched } from "./dispatch.ts";
import { acceptMessage, deliverFromPerson } from "./person-message.ts";

type ClientChatAction = Extract<ClientAction, { type: `chat/${string}` }>;

export const isChatAction = (action: ClientAction): action is ClientChatAction => action.type.startsWith("chat/");

export function applyChatAction(host: Host, chat: Chat, action: ClientChatAction, from: Dispatched): void {
  const { ledger } = host;
  const { origin } = from;
  switch (action.type) {
    case "chat/turnStarted":
      return startTurn(host, chat, action, from);
    case "chat/turnCancelled":
      if (!chat.outside) refuseReadOnly(chat);
      if (chat.state.activeTurn?.id !== action.turnId) throw invalid(`Turn ${action.turnId} is not running.`);
      hold(host, chat.id);
      ledger.afterCommit(() => host.runners.stopSubagentsAfterCancel(chat.id));
      return endTurn(host, chat.id, action, origin);
    case "chat/turnResume":
      release(host, chat.id);
      resumeTurn(host, chat, action.turnId, origin);
      // The turn may have failed by itself, with its task already past a cap.
      return void pauseIfSpent(host, runningTurn(ledger.chat(chat.id)).cause.task);
    case "chat/truncated":
      refuseReadOnly(chat);
      return truncateChat(host, chat, action, origin);

    case "chat/pendingMessageSet":
      return setPending(host, chat, action, from);
    case "chat/pendingMessageRemoved":
      return removePending(host, chat, action, from);
    case "chat/queuedMessagesReordered":
      return reorderQueue(host, chat.id, action.order, origin);

    case "chat/toolCallConfirmed":
      if (host.clientTools.takeLateDenial(chat, action, origin)) return;
      return host.confirmations.answer(chat, action, origin);
    case "chat/inputAnswerChanged":
      return host.questions.draft(chat, action, origin);
    case "chat/inputCompleted":
      return host.questions.complete(chat, action, origin);

    case "chat/draftChanged":
      if (action.draft?.text) ledger.afterCommit(() => host.runners.warmUps.expectMessage(chat.id));
      return ledger.applyToChat(chat.id, action, origin);
    case "chat/isReadChanged":
      ledger.applyToChat(chat.id, action, origin);
      return markRead(host, chat, action.isRead);
    case "chat/isArchivedChanged":
      ledger.applyToChat(chat.id, action, origin);
      return markArchived(host, chat, action.isArchived);

    case "chat/toolCallContentChanged":
      return host.clientTools.report(chat, action, origin);
    case "chat/toolCallComplete":
      return host.clientTools.complete(chat, action, origin);
    case "chat/toolCallResultConfirmed":
      return host.clientTools.confirmResult(chat, action, origin);

    case "chat/workingDirectorySet":
    case "chat/workingDirectoryRemoved":
      throw invalid("A chat works in its session's one folder.");
  }
}

function startTurn(host: Host, chat: Chat, action: ActionOf<"chat/turnStarted">, { origin, client }: Dispatched): void {
  const { turnId, startedAt, message, queuedMessageId } = action;
  // A client resends what it has seen no echo of. A second echo would start the turn afresh in every other client.
  if (host.store.turns.ordinalOf(chat.id, turnId) !== undefined) {
    throw invalid(`${ALREADY_RECEIVED}: turn ${turnId} runs only once.`);
  }
  refuseReadOnly(chat);
  const turn = { turnId, startedAt, origin };
  if (queuedMessageId === undefined) return deliverFromPerson(host, chat, client, { message }, { turn });

  const queued = host.store.inbox.get(chat.id, queuedMessageId);
  if (!queued || queued.inFlight) throw invalid(`No message ${queuedMessageId} is waiting.`);
  if (!isActive(host, queued.cause.task)) throw invalid("That message belongs to a task that has reached a limit.");
  release(host, chat.id);
  const delivery =
    queued.sender.kind === "person" ? { ...queued, message: acceptMessage(host, chat, message) } : queued;
  startFromInbox(host, [delivery], turn);
  pauseIfSpent(host, queued.cause.task);
}

function setPending(
  host: Host,
  chat: Chat,
  { id, kind, message }: ActionOf<"chat/pendingMessageSet">,
  { origin, client }: Dispatched,
): void {
  const old = host.store.inbox.get(chat.id, id);
  const gone = old?.inFlight ? { digest: digestOf(old.message) } : consumedMessage(host, chat.id, id);
  if (gone) {
    const isEdit = gone.digest !== undefined && gone.digest !== digestOf(message);
    throw invalid(isEdit ? HANDED_OVER : `${ALREADY_RECEIVED}: message ${id} has gone to the agent.`);
  }
  if (!old && wasRemovedByAnother(host, chat.id, id, origin)) {
    throw invalid(`${ALREADY_RECEIVED}: message ${id} has since been removed.`);
  }
  if (!old) return deliverFromPerson(host, chat, client, { id, kind, message }, { origin });
  // Otherwise the model would be told that another agent wrote the person's words.
  if (old.sender.kind !== "person") throw invalid("That message is not yours to edit. Remove it, and send your own.");
  revise(host, old, { kind, message: acceptMessage(host, chat, message) }, origin);
}

function removePending(
  host: Host,
  chat: Chat,
  { id, kind }: ActionOf<"chat/pendingMessageRemoved">,
  { origin }: Dispatched,
): void {
  const delivery = host.store.inbox.get(chat.id, id);
  if (delivery?.kind !== kind) throw invalid(`No ${kind} message ${id} is waiting.`);
  withdraw(host, delivery, origin);
  const work = assignmentOf(host, delivery);
  if (work?.state === "open") reportEnd(host, work);
}
