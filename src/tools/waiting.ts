// The blocking half of `wait_for`, and of `wait: true`.
import type { WaitReport } from "../host/delegation/waits.ts";
import { clip } from "../host/text.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { JsonObject } from "../protocol/state.ts";
import { type HandOffInput, timeoutMs } from "./input.ts";
import { largestThatFits, MAX_DATA_BYTES } from "./result-size.ts";
import type { Outcome, ToolContext } from "./tool.ts";

const ADVICE: Record<WaitReport["reason"], string | undefined> = {
  finished: undefined,
  timeout: "The work goes on. Wait again, or end your turn and a notice will follow.",
  message: "A message has come for you. End your turn to read it; notices of the unfinished work will follow.",
  circle: "An unfinished chat now needs this one to finish first. End your turn.",
  turnEnded: "Your turn has ended.",
};

/** Ending its turn would bring an outside caller nothing. */
const ADVICE_OUTSIDE: typeof ADVICE = {
  finished: undefined,
  timeout: "The work goes on. Wait again.",
  message: "A message has come for you. Read it, then wait again.",
  circle: "An unfinished chat is waiting for this call to end. Wait again.",
  turnEnded: "The wait was cut off.",
};

export function waitAfter(input: HandOffInput, target: ChatId): Outcome["wait"] {
  return input.wait ? { targets: [target], mode: "all", timeoutMs: timeoutMs(input.timeoutSeconds) } : undefined;
}

export async function followWait(
  { host, caller, signal }: ToolContext,
  { wait }: Outcome,
): Promise<JsonObject | undefined> {
  if (!wait) return undefined;
  const advice = caller().outside ? ADVICE_OUTSIDE : ADVICE;
  const { reason, chats } = await host.waits.begin(caller(), wait, signal);
  const needsPerson = chats.some(({ phase }) => phase === "needsPerson");
  return largestThatFits(0, MAX_DATA_BYTES, (length) => {
    const isCut = chats.some(({ text = "" }) => text.length > length);
    const notes = [
      advice[reason],
      needsPerson && "Only the user can let a chat that needs them go on.",
      isCut && "Text that ends in … is cut: get_session_context has the rest.",
    ];
    return {
      reason,
      results: chats.map(({ link, title, phase, text, error, earlierFailures }) => ({
        chat: link,
        title: clip(title, Math.min(length, 80)),
        outcome: phase,
        text: text === undefined ? undefined : clip(text, length),
        error: error && clip(error, Math.min(length, 500)),
        earlierFailures: earlierFailures || undefined,
      })),
      note: notes.filter(Boolean).join(" ") || undefined,
    };
  });
}
