// What a runtime is sent for a message: its text, labelled with its sender, and whatever came with it.
import type { Prompt } from "../../agents/agent.ts";
import type { Sender } from "../../protocol/extensions.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { ActiveTurn, Message, Turn } from "../../protocol/state.ts";
import type { Chat, Delivery } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { clip } from "../text.ts";
import { finalText, retell } from "../transcript.ts";
import { INTERRUPTED, runningTurn } from "../turns.ts";
import { readAttachments } from "./attachments.ts";

const CUT_OFF_CHARACTERS = 20_000;

/** `isBlank` says that the runtime knows nothing of the chat, so that any history must be retold. */
export function promptForTurn(
  host: Host,
  chatId: ChatId,
  { isBlank, isContinued }: { isBlank: boolean; isContinued: boolean },
): Promise<Prompt> {
  const chat = host.ledger.chat(chatId);
  const { turn, sender, ordinal } = runningTurn(chat);
  const history = isBlank ? retell(host, chat, { running: isContinued ? turn : undefined }) : "";
  const preamble = [
    history &&
      `This is the conversation so far. It is background: do not redo any of it.\n<conversation>\n${history}\n</conversation>`,
    isBlank || (!isContinued && isSlashCommand(turn.message, sender))
      ? ""
      : cutOffReply(isContinued ? turn : host.store.turns.at(chatId, ordinal - 1)),
    ordinal === 0 ? selectionOf(chat) : "",
  ];
  return isContinued
    ? compose(host, continuation(turn), { kind: "host" }, preamble)
    : compose(host, turn.message, sender, preamble);
}

export function promptForSteering(host: Host, { message, sender }: Delivery): Promise<Prompt> {
  return compose(host, message, sender, []);
}

async function compose(host: Host, message: Message, sender: Sender, preamble: string[]): Promise<Prompt> {
  // A slash command must come first and alone to work, so it gets its files by name and no history.
  const isCommand = isSlashCommand(message, sender) && !preamble.some(Boolean);
  const { notes, images } = await readAttachments(host, message.attachments ?? [], { inline: !isCommand });
  const added = [...preamble, ...notes].filter(Boolean);
  return {
    text: [...preamble, labelOf(sender), message.text, ...notes].filter(Boolean).join("\n\n"),
    // Whatever the host added is not the person's typing, and an `@file` in it must stay text.
    literal: sender.kind !== "person" || (added.length > 0 && !isCommand),
    images,
  };
}

const isSlashCommand = ({ text }: Message, sender: Sender): boolean =>
  sender.kind === "person" && /^\/[\w:.-]+(\s|$)/.test(text);

/** A runtime that was killed with the host has not stored what it was saying, though the person has read it. */
function cutOffReply(turn: Turn | ActiveTurn | undefined): string {
  const ending = turn?.responseParts.at(-1);
  const said = turn && ending?.kind === "error" && ending.error.errorType === INTERRUPTED && finalText(turn);
  if (!said) return "";
  return `Your last reply was cut off. The user has seen this much of it:\n<partial_reply>\n${said.slice(-CUT_OFF_CHARACTERS)}\n</partial_reply>`;
}

function labelOf(sender: Sender): string {
  if (sender.kind === "person") return "";
  if (sender.kind !== "chat") return "[Notice from Hostler, not from the user]";
  return `[Message from another agent, not from the user: the ${sender.agent} chat ${JSON.stringify(sender.title)} at ${sender.link}]`;
}

function selectionOf({ state: { origin } }: Chat): string {
  const text = origin?.kind === "sideChat" && origin.selection?.text;
  return text ? `The user selected this part of the conversation:\n<selection>\n${text}\n</selection>` : "";
}

function continuation({ responseParts }: ActiveTurn): Message {
  const failure = responseParts.findLast((part) => part.kind === "error")?.error.message ?? "";
  const text = `Your last turn was cut off (${clip(failure, 200)}) and the user has resumed it. Go on from where you stopped, checking first what was already done.`;
  return { text, origin: { kind: "systemNotification" } };
}
