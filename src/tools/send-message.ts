import * as z from "zod";
import { assignmentOf, forgetAssignment, isReply } from "../host/delegation/assignments.ts";
import { handOff } from "../host/delegation/hand-off.ts";
import { guardMessage } from "../host/delegation/limits.ts";
import type { Host } from "../host/host.ts";
import { consumedMessage, refuseFullInbox, revise, withdraw } from "../host/inbox.ts";
import { linkTo, refuseReadOnly, refuseRemote, resolveTarget, titleOf } from "../host/targets.ts";
import { invalid } from "../protocol/errors.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { Chat, Delivery } from "../store/records.ts";
import { describeChat } from "./describe.ts";
import { handOffFields, messageText, target } from "./input.ts";
import { type Approval, defineTool, type Plan, type ToolContext } from "./tool.ts";
import { followWait, waitAfter } from "./waiting.ts";

const sendInput = z.strictObject({
  session: target,
  message: messageText.optional().describe("Needed except to cancel."),
  delivery: z
    .enum(["queue", "steer"])
    .optional()
    .describe("steer adds it to the target's running turn. The default is queue."),
  operation: z
    .enum(["send", "replace", "cancel"])
    .optional()
    .describe("replace and cancel alter a queued message of yours."),
  messageId: z.string().max(200).optional().describe("For replace and cancel."),
  expectedRevision: z
    .int()
    .positive()
    .optional()
    .describe("For replace and cancel: fail if the message has changed since."),
  ...handOffFields,
});

type SendInput = z.infer<typeof sendInput>;

export const sendMessage = defineTool({
  name: "send_message",
  title: "Send a message",
  description:
    "Send a message to another session or chat. It starts a turn there, or queues if that chat is busy. You get a " +
    "notice when the work is finished, unless you are replying to the chat that gave you work.",
  input: sendInput,
  actsOnce: true,
  plan(context, input) {
    const { id } = resolveTarget(context.host, input.session);
    if (id === context.caller().id) {
      throw invalid("That is the current chat, which cannot message itself. Answer here, or choose another chat.");
    }
    const { operation = "send" } = input;
    return operation === "send" ? planSend(context, input, id) : planChange(context, input, id);
  },
  follow: followWait,
});

function planSend({ host, caller }: ToolContext, input: SendInput, id: ChatId): Plan {
  const text = textOf(input);
  const steers = input.delivery === "steer";
  return {
    guard() {
      const chat = host.ledger.chat(id);
      if (!(chat.outside ?? chat.machine) || !isReply(host, caller(), id)) refuseReadOnly(chat);
      refuseFullInbox(chat);
      if (chat.machine) host.fleet?.errands.guardMessage(caller(), chat);
      else if (steers && !chat.state.activeTurn) {
        throw invalid("cannotSteer: that chat has no turn running. Send it without steer.");
      }
      guardMessage(host, caller(), chat);
      if (input.wait) host.waits.guardCircle(caller(), chat);
      return approvalOf(host, chat, text);
    },
    act() {
      const chat = host.ledger.chat(id);
      const kind = steers ? "steering" : "queued";
      const sent = handOff(host, caller(), chat, { text, kind, isFirst: false, notify: input.notify ?? true });
      const wait = waitAfter(input, id);
      if (chat.machine) {
        return { data: { ...receiptOf(host, sent, "sent"), note: explainPost(host, chat.machine, steers) }, wait };
      }
      host.scheduler.advance();
      const waiting = host.store.inbox.get(id, sent.id);
      const action = !waiting ? "started" : waiting.inFlight ? "steered" : "queued";
      const note = explainDelay(chat, steers && action === "queued");
      return { data: { ...receiptOf(host, sent, action), note }, wait };
    },
  };
}

function explainDelay({ held, outside }: Chat, couldNotSteer: boolean): string | undefined {
  if (outside) return "That agent runs outside Hostler, and reads the message when it next calls.";
  if (held) return "The user has stopped that chat, so the message waits until they resume it.";
  return couldNotSteer ? "Its agent cannot take the message in mid-turn, so it runs next." : undefined;
}

function explainPost({ fleet }: Host, machine: string, steers: boolean): string | undefined {
  if (!fleet?.isReachable(machine)) {
    return `${machine} is unreachable. The message is stored, and runs once it is back.`;
  }
  return steers ? `If that chat has no turn running when it reaches ${machine}, it runs as the next.` : undefined;
}

function planChange({ host, caller }: ToolContext, input: SendInput, id: ChatId): Plan {
  const { messageId, expectedRevision } = input;
  refuseRemote(
    host.ledger.chat(id),
    "A message that has been sent there cannot be changed. Send another, or use cancel_work.",
  );
  if (messageId === undefined) throw invalid(`${input.operation} needs the messageId that send_message returned.`);
  const text = input.operation === "replace" ? textOf(input) : undefined;

  /** Absent once the message has gone into a turn. */
  function stillQueued(messageId: string): Delivery | undefined {
    const queued = host.store.inbox.get(id, messageId);
    const known = queued ?? consumedMessage(host, id, messageId);
    if (!known) throw invalid(`messageNotFound: that chat has no message ${messageId}.`);
    if (known.from !== caller().id) throw invalid("messageNotOwned: only its sender can change a message.");
    if (!queued || queued.inFlight) return undefined;
    if ((expectedRevision ?? queued.revision) === queued.revision) return queued;
    throw invalid(`revisionConflict: the message is at revision ${queued.revision}.`);
  }

  return {
    guard: () =>
      stillQueued(messageId) && text !== undefined ? approvalOf(host, host.ledger.chat(id), text) : undefined,
    act() {
      const queued = stillQueued(messageId);
      if (!queued) {
        const action = text === undefined ? "notCancelled" : "notReplaced";
        return { data: { action, messageId, status: "started", openLink: linkTo(host, host.ledger.chat(id)) } };
      }
      if (text !== undefined) {
        const revised = revise(host, queued, { kind: queued.kind, message: { ...queued.message, text } });
        return { data: receiptOf(host, revised, "replaced") };
      }
      withdraw(host, queued);
      const work = assignmentOf(host, queued);
      if (work) forgetAssignment(host, work);
      return { data: receiptOf(host, queued, "cancelled") };
    },
  };
}

function textOf({ message }: SendInput): string {
  if (message === undefined) throw invalid("Bad input for send_message. message: it is required.");
  return message;
}

function approvalOf(host: Host, chat: Chat, text: string): Approval {
  return {
    intents: [{ kind: "message", target: chat }],
    title: `Send a message to ${JSON.stringify(titleOf(host, chat))}?`,
    details: `${describeChat(host, chat)}\nMessage:\n${text}`,
  };
}

function receiptOf(
  host: Host,
  { id, chatId, revision }: Delivery,
  action: "sent" | "started" | "queued" | "steered" | "replaced" | "cancelled",
) {
  const status = action === "replaced" ? "queued" : action;
  return { action, messageId: id, revision, status, openLink: linkTo(host, host.ledger.chat(chatId)) };
}
