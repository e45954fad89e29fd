import { harmlessJson } from "../harmless.ts";
import type { Renderer } from "./renderer.ts";

/** Writes an `ExportDocument`, with each turn on a line of its own. */
export const asJson: Renderer = async function* (sessions, turnsOf) {
  yield opening({ format: "hostler-export", version: 1, exportedAt: new Date().toISOString() }, "sessions");
  for (const [sessionIndex, { chats, ...session }] of sessions.entries()) {
    yield separator(sessionIndex) + opening(session, "chats");
    for (const [chatIndex, chat] of chats.entries()) {
      yield separator(chatIndex) + opening(chat, "turns");
      let turnIndex = 0;
      for await (const turn of turnsOf(chat.chat)) yield separator(turnIndex++) + harmlessJson(turn);
      yield CLOSING;
    }
    yield CLOSING;
  }
  yield `${CLOSING}\n`;
};

const CLOSING = "]}";

/** An object up to the start of its last field, which is a list. */
const opening = (fields: object, list: string): string =>
  harmlessJson({ ...fields, [list]: [] }).slice(0, -CLOSING.length);

const separator = (index: number): string => (index === 0 ? "\n" : ",\n");
