import * as z from "zod";
import type { Host } from "../host/host.ts";
import { linkTo, resolveTarget, titleOf } from "../host/targets.ts";
import { clip, sliceWhole } from "../host/text.ts";
import { inputOf, toolCallsOf } from "../host/transcript.ts";
import { invalid } from "../protocol/errors.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { ActiveTurn, JsonObject, ToolCall, Turn } from "../protocol/state.ts";
import { replyText, senderOf } from "../protocol/turns.ts";
import type { Chat } from "../store/records.ts";
import { describeChat } from "./describe.ts";
import { target } from "./input.ts";
import { fits, largestThatFits } from "./result-size.ts";
import { defineTool } from "./tool.ts";

/** In characters. `input` 0 shows tool calls by name alone. */
const CAPS = {
  summary: { user: 160, assistant: 140, input: undefined },
  digest: { user: 300, assistant: 800, input: 0 },
  full: { user: 1000, assistant: 2000, input: 200 },
};
const MOST_TURNS = 50;
const MOST_CALLS = 20;
const MOST_PENDING = 10;
const REPLY_PAGE_CHARACTERS = 8000;

export const contextInput = z.strictObject({
  session: target,
  detail: z
    .enum(["summary", "digest", "full"])
    .optional()
    .describe("The default is summary. digest adds tool names, full their input."),
  transcriptLimit: z
    .int()
    .positive()
    .optional()
    .describe(`How many of the last turns. The default is 10, and the most ${MOST_TURNS}.`),
  beforeTurn: z.int().positive().optional().describe("Only turns before this number, to page back."),
  responseTurnId: z
    .string()
    .max(500)
    .optional()
    .describe("A turnId from the transcript, to read that turn's whole reply."),
  responseOffset: z.int().nonnegative().optional().describe("The nextResponseOffset of the page before."),
});

type ContextInput = z.infer<typeof contextInput>;

export const getSessionContext = defineTool({
  name: "get_session_context",
  title: "Read a chat",
  description: "Read the recent turns of a session or chat, or page through one whole reply.",
  input: contextInput,
  plan({ host }, input) {
    const { id } = resolveTarget(host, input.session);
    const chat = () => host.ledger.chat(id);
    return {
      guard: () => ({
        intents: [{ kind: "read", target: chat() }],
        title: `Read ${JSON.stringify(titleOf(host, chat()))}?`,
        details: describeChat(host, chat()),
      }),
      act: () => ({ data: { openLink: linkTo(host, chat()) } }),
    };
  },
  async follow({ host, caller }, { data }, input) {
    const chat = resolveTarget(host, String(data?.openLink));
    if (!host.fleet || chat.machine === undefined) return readContext(host, chat, caller().id, input);
    // A link is for the clients of the host that makes it.
    return { ...(await host.fleet.relay.read("context", chat, caller(), input)), ...data };
  },
});

export function readContext(host: Host, chat: Chat, reader: ChatId | undefined, input: ContextInput): JsonObject {
  return input.responseTurnId === undefined
    ? transcriptOf(host, reader, chat, input)
    : replyPage(host, chat, input.responseTurnId, input.responseOffset);
}

function transcriptOf(
  host: Host,
  reader: ChatId | undefined,
  chat: Chat,
  { detail = "summary", transcriptLimit = 10, beforeTurn }: ContextInput,
): JsonObject {
  const limit = Math.min(transcriptLimit, MOST_TURNS);
  const before = beforeTurn === undefined ? undefined : beforeTurn - 1;
  const turns: { ordinal: number; turn: Turn | ActiveTurn }[] = host.store.turns.page(chat.id, limit, before);
  const { latest, state } = chat;
  if (state.activeTurn && latest && latest.ordinal < (before ?? Infinity)) {
    turns.push({ ordinal: latest.ordinal, turn: state.activeTurn });
  }
  const messagesSentByMe = host.store.inbox
    .of(chat.id)
    .filter(({ from }) => from !== undefined && from === reader)
    .slice(0, MOST_PENDING)
    .map(({ id, revision, message }) => ({
      messageId: id,
      revision,
      status: "queued",
      message: clip(message.text, 60),
    }));

  function page(count: number, percent: number): JsonObject {
    const entries = turns
      .slice(turns.length - count)
      .map(({ ordinal, turn }) => entryOf(ordinal, turn, CAPS[detail], percent));
    const first = entries[0]?.entry.turn ?? 1;
    const isCut = entries.some((each) => each.isCut);
    const notes = [
      first > 1 && `Pass beforeTurn: ${first} for earlier turns.`,
      isCut && "Pass a turnId as responseTurnId for its whole reply.",
    ];
    return {
      openLink: linkTo(host, chat),
      detail,
      transcript: entries.map(({ entry }) => entry),
      messagesSentByMe,
      hasMoreHistory: first > 1,
      truncated: first > 1 || isCut,
      note: notes.filter(Boolean).join(" ") || undefined,
    };
  }
  // Fewer turns first. Only a turn that is too large by itself is cut below its caps.
  const most = Math.min(turns.length, limit);
  const data = largestThatFits(Math.min(1, most), most, (count) => page(count, 100));
  return fits(data) ? data : largestThatFits(1, 100, (percent) => page(1, percent));
}

function entryOf(ordinal: number, turn: Turn | ActiveTurn, caps: (typeof CAPS)[keyof typeof CAPS], percent: number) {
  let isCut = false;
  const cap = (text: string, characters: number) => {
    const clipped = clip(text, Math.ceil((characters * percent) / 100));
    isCut ||= clipped !== text;
    return clipped;
  };
  const sender = senderOf(turn.message);
  const calls = caps.input === undefined ? [] : toolCallsOf(turn);
  const showCall = (call: ToolCall) =>
    caps.input ? { name: call.toolName, input: cap(inputOf(call), caps.input) } : call.toolName;
  const end = turn.responseParts.at(-1);
  const entry = {
    turn: ordinal + 1,
    turnId: turn.id,
    state: "state" in turn ? turn.state : "inProgress",
    from: sender?.kind === "chat" ? sender.link : sender?.kind === "person" ? undefined : sender?.kind,
    user: cap(turn.message.text, caps.user),
    assistant: cap(replyText(turn), caps.assistant),
    error: end?.kind === "error" ? cap(end.error.message, caps.user) : undefined,
    toolCalls: calls.length > 0 ? calls.slice(-MOST_CALLS).map(showCall) : undefined,
    earlierToolCalls: calls.length > MOST_CALLS ? calls.length - MOST_CALLS : undefined,
  };
  return { entry, isCut };
}

function replyPage(host: Host, chat: Chat, turnId: string, offset = 0): JsonObject {
  const { activeTurn } = chat.state;
  const turn = activeTurn?.id === turnId ? activeTurn : host.store.turns.finished(chat.id, turnId);
  if (!turn) throw invalid(`That chat has no turn ${turnId}. Use a turnId from its transcript.`);
  const reply = replyText(turn);
  if (offset > reply.length) throw invalid(`The reply has only ${reply.length} characters.`);
  return largestThatFits(2, REPLY_PAGE_CHARACTERS, (length) => {
    const response = sliceWhole(reply, offset, length);
    const end = offset + response.length;
    return {
      openLink: linkTo(host, chat),
      responseTurnId: turnId,
      responseOffset: offset,
      responseLength: reply.length,
      response,
      ...(end < reply.length && {
        nextResponseOffset: end,
        note: "Pass nextResponseOffset as responseOffset for more.",
      }),
    };
  });
}
