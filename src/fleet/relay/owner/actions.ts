// The actions that another machine may dispatch. Any that is not listed is refused.
import type { Intent } from "../../../host/delegation/authority.ts";
import { consumedMessage } from "../../../host/inbox.ts";
import { levelOf } from "../../../host/session-config.ts";
import { sessionOf } from "../../../host/targets.ts";
import { clip } from "../../../host/text.ts";
import type { ActionOf } from "../../../protocol/actions.ts";
import { invalid } from "../../../protocol/errors.ts";
import { ALREADY_RECEIVED } from "../../../protocol/extensions.ts";
import { textField } from "../../../protocol/json.ts";
import { parseClientAction } from "../../../protocol/schemas/index.ts";
import type { Chat } from "../../../store/records.ts";
import type { Fleet } from "../../fleet.ts";
import type { Use } from "../../offers.ts";
import type { Dispatch } from "../wire.ts";
import { admitChannel, admitMessage, choiceOf, notForOthers } from "./admission.ts";

const USES = new Map<string, Use>([
  ["session/isReadChanged", "read"],
  ["chat/isReadChanged", "read"],
  ...[
    "session/titleChanged",
    "session/isArchivedChanged",
    "session/configChanged",
    "chat/turnStarted",
    "chat/turnCancelled",
    "chat/turnResume",
    "chat/truncated",
    "chat/toolCallConfirmed",
    "chat/inputAnswerChanged",
    "chat/inputCompleted",
    "chat/pendingMessageSet",
    "chat/pendingMessageRemoved",
    "chat/queuedMessagesReordered",
    "chat/draftChanged",
    "chat/isArchivedChanged",
    "changeset/filesReviewChanged",
    "annotations/set",
    "annotations/updated",
    "annotations/removed",
    "annotations/entrySet",
    "annotations/entryRemoved",
  ].map((type) => [type, "act"] as const),
]);

/** Returns the action to dispatch, or throws. */
export function admitAction(fleet: Fleet, { channel, clientName, action: raw, late }: Dispatch): unknown {
  const type = textField(raw, "type");
  const use = USES.get(type);
  if (!use) throw notForOthers(fleet, `The action "${clip(type, 80)}"`);
  const chat = admitChannel(fleet, channel, use);
  if (!/^(chat|session)\//.test(type)) return raw;

  const action = parseClientAction(raw);
  if ("message" in action) admitMessage(fleet, action.message);
  if (action.type === "chat/pendingMessageSet") admitJoining(fleet, chat, action.id, action.kind === "steering");
  if (action.type === "chat/turnStarted" && action.queuedMessageId) admitJoining(fleet, chat, action.queuedMessageId);
  if (action.type === "chat/toolCallConfirmed" && action.approved) admitApproval(fleet, chat, action.toolCallId);
  if (action.type === "chat/turnStarted") return onceOnly(fleet, chat, action, late);
  if (action.type !== "session/configChanged") return action;
  const { config, level } = choiceOf(clientName, action.config, levelOf(sessionOf(fleet.host, chat)));
  fleet.offers.admitLevel(level);
  return { ...action, config };
}

/** An edit or a steer puts words into a task that is already there, and its person may have granted it more. */
function admitJoining({ host, offers }: Fleet, chat: Chat, messageId: string, steers = false): void {
  const causes = [
    host.store.inbox.get(chat.id, messageId)?.cause,
    steers && chat.state.activeTurn && chat.latest?.cause,
  ];
  for (const cause of causes) {
    const grantLevel = cause && host.store.tasks.get(cause.task)?.grantLevel;
    if (grantLevel) offers.admitLevel(grantLevel);
  }
}

/** A turn that has waited joins the queue under its id if the chat is busy by now, and a resend must find it there. */
function onceOnly({ host }: Fleet, chat: Chat, action: ActionOf<"chat/turnStarted">, late = false) {
  const { turnId: id, message } = action;
  if (host.store.inbox.get(chat.id, id) ?? consumedMessage(host, chat.id, id)) {
    throw invalid(`${ALREADY_RECEIVED}: turn ${id} runs only once.`);
  }
  const isBusy = chat.state.activeTurn ?? chat.state.queuedMessages?.length;
  const mustQueue = late && isBusy && host.store.turns.ordinalOf(chat.id, id) === undefined;
  return mustQueue ? { type: "chat/pendingMessageSet", kind: "queued", id, message } : action;
}

/** Another machine's person may allow a host tool only what they could have done themselves. */
function admitApproval(fleet: Fleet, chat: Chat, toolCallId: string): void {
  const reach = fleet.host.confirmations.requestFor(chat.id, toolCallId)?.reach;
  if (reach === "unbounded") throw notForOthers(fleet, "Allowing this call");
  for (const intent of reach ?? []) admitIntent(fleet, intent);
}

function admitIntent(fleet: Fleet, intent: Intent): void {
  const { offers } = fleet;
  if ("level" in intent) offers.admitLevel(intent.level);
  // What is to happen on a third machine is held to that one's offers.
  if ("target" in intent) {
    if (intent.target.machine === undefined) offers.admit(intent.target, intent.kind === "read" ? "read" : "act");
    else if (intent.kind === "merge") offers.admitFolder(sessionOf(fleet.host, intent.target).project, "ask");
  } else if (!intent.project.startsWith("@")) offers.admitFolder(intent.project, offers.level);
}
