// What the index holds of a turn: its texts, and the tags that a search can be narrowed by.
import { createHash } from "node:crypto";
import { ProtocolError } from "../../protocol/errors.ts";
import { isJsonObject } from "../../protocol/json.ts";
import type { SearchField } from "../../protocol/requests/history.ts";
import type { Turn } from "../../protocol/state.ts";
import { replyText, turnError } from "../../protocol/turns.ts";
import type { Chat, Session } from "../../store/records.ts";
import type { TurnPlace } from "../../store/search-index.ts";
import { projectKeys } from "../history-filters.ts";
import type { Host } from "../host.ts";
import { rootOf, sessionOf } from "../targets.ts";
import { inputOf, toolCallsOf } from "../transcript.ts";
import { runningTurn } from "../turns.ts";

export const FIELDS = ["title", "message", "reply", "tool"] as const satisfies SearchField[];

/** One turn is indexed in one go, so this bounds how long other chats can be held up. */
const FIELD_CHARACTERS = 200_000;
const ARGUMENT_CHARACTERS = 300;

export interface Source {
  chat: Chat;
  session: Session;
  ordinal: number;
  turn: Turn | undefined;
  texts: Record<SearchField, string>;
}

/** Absent if the chat is gone, or its records are damaged: one session must not keep the others from being found. */
export function sourceAt(host: Host, place: TurnPlace): Source | undefined {
  try {
    return read(host, place);
  } catch (error) {
    if (error instanceof ProtocolError) return undefined;
    throw error;
  }
}

function read(host: Host, { chat: id, ordinal }: TurnPlace): Source | undefined {
  const chat = host.store.chats.get(id);
  if (!chat || chat.machine) return undefined;
  const session = sessionOf(host, chat);
  const turn = host.store.turns.at(id, ordinal);
  const title = chat.state.title || (session.defaultChat === id ? session.state.title : "");
  const field = (...texts: (string | undefined)[]) => texts.filter(Boolean).join("\n").slice(0, FIELD_CHARACTERS);
  const texts = {
    title: ordinal === 0 ? field(title) : "",
    message: field(turn?.message.text),
    reply: turn ? field(replyText(turn), turnError(turn)?.message) : "",
    tool: turn ? field(...toolCallsOf(turn).flatMap((call) => argumentsOf(inputOf(call)))) : "",
  };
  return { chat, session, ordinal, turn, texts };
}

/** The commands, paths and patterns in a call's input, without JSON's keys and escapes. */
function argumentsOf(input: string): string[] {
  let parsed: unknown;
  try {
    parsed = JSON.parse(input);
  } catch {
    // A command's input is its line.
  }
  return (isJsonObject(parsed) ? Object.values(parsed).flat() : [input])
    .filter((value) => typeof value === "string")
    .map((value) => value.slice(0, ARGUMENT_CHARACTERS));
}

/** No word starts with "@", so no query can name a tag. */
export function tag(kind: "project" | "agent" | "tree" | "chat", value: string): string {
  return `@${createHash("sha256").update(`${kind}:${value}`).digest("hex").slice(0, 16)}`;
}

export const tagsOf = ({ chat, session }: Pick<Source, "chat" | "session">): string[] => [
  ...projectKeys(session.project).map((key) => tag("project", key)),
  tag("agent", session.agent),
  tag("tree", rootOf(chat)),
  tag("chat", chat.id),
];

/** Every turn within a chat's reach has one of these, so its search need not step over all the others. */
export const tagsInReach = (host: Host, reader: Chat): string[] => [
  tag("project", sessionOf(host, reader).project),
  tag("tree", rootOf(reader)),
  ...host.store.tasks.members(runningTurn(reader).cause.task).map(({ chatId }) => tag("chat", chatId)),
];
