// A conversation as plain text, for an agent that was not there.
import type { ActiveTurn, ResponsePart, ToolCall, Turn } from "../protocol/state.ts";
import { CLEARED, isRemark, plainText, replyText, senderOf } from "../protocol/turns.ts";
import type { Chat } from "../store/records.ts";
import { storedBytes } from "./contents.ts";
import type { Host } from "./host.ts";
import { clip } from "./text.ts";

const RETOLD_TURNS = 200;
const RETOLD_CHARACTERS = 120_000;
const TOOL_CHARACTERS = 500;

type AnyTurn = Turn | ActiveTurn;

/** What the agent said last, leaving out its remarks between tool calls. */
export function finalText(turn: AnyTurn): string {
  const parts = turn.responseParts;
  const lastText = parts.findLastIndex(({ kind }) => kind === "markdown");
  const lastCall = parts.findLastIndex(({ kind }, index) => kind === "toolCall" && index < lastText);
  return replyText({ ...turn, responseParts: parts.slice(lastCall + 1) });
}

export const toolCallsOf = ({ responseParts }: AnyTurn): ToolCall[] =>
  responseParts.flatMap((part) => (part.kind === "toolCall" ? [part.toolCall] : []));

export function inputOf(call: ToolCall): string {
  return "toolInput" in call && typeof call.toolInput === "string" ? call.toolInput : "";
}

/**
 * The newest turns through ordinal `through` that fit a prompt. Empty if there is nothing to tell. What the agent was
 * told to forget is left out, unless `withCleared`.
 */
export function retell(
  host: Host,
  chat: Chat,
  { through, running, withCleared }: { through?: number; running?: ActiveTurn; withCleared?: boolean } = {},
): string {
  const before = through === undefined ? undefined : Math.min(through + 1, Number.MAX_SAFE_INTEGER);
  const turns = host.store.turns.boundedPage(chat.id, RETOLD_TURNS, before).map(({ turn }): AnyTurn => turn);
  const first = withCleared ? 0 : turns.findLastIndex(clearsMemory) + 1;
  const background = first === 0 && chat.backgroundUri && storedBytes(host, chat.backgroundUri)?.toString();
  const text = [background, ...turns.slice(first).map(tellTurn), running && tellTurn(running)]
    .filter(Boolean)
    .join("\n\n");
  return text.length > RETOLD_CHARACTERS ? `[earlier turns left out]\n…${text.slice(-RETOLD_CHARACTERS)}` : text;
}

const clearsMemory = ({ responseParts }: AnyTurn): boolean => responseParts.some((part) => isRemark(part, CLEARED));

function tellTurn({ message, responseParts }: AnyTurn): string {
  const sender = senderOf(message);
  const speaker = sender?.kind === "person" ? "User" : sender?.kind === "chat" ? `Agent at ${sender.link}` : "Hostler";
  return [`${speaker}: ${message.text}`, ...responseParts.flatMap(tellPart)].join("\n");
}

function tellPart(part: ResponsePart): string[] {
  switch (part.kind) {
    case "markdown":
      return [`Assistant: ${part.content}`];
    case "toolCall": {
      const call = part.toolCall;
      const content = "content" in call ? (call.content ?? []) : [];
      const output = content.map((each) => (each.type === "text" ? each.text : "")).join("");
      return [
        `[${call.toolName} ${clip(inputOf(call), TOOL_CHARACTERS)} → ${clip(output, TOOL_CHARACTERS) || call.status}]`,
      ];
    }
    case "systemNotification":
      return [`[${plainText(part.content)}]`];
    case "error":
      return [`[The turn failed: ${part.error.message}]`];
    default:
      return [];
  }
}
