// A session's messages, as OpenCode has stored them. Its CLI writes no file that the host could read.
import * as z from "zod";
import { textField } from "../../../protocol/json.ts";
import type { PastEvent, TimedEvent } from "../../own-cli.ts";
import { outputOf, toolUseOf } from "../tool-use.ts";
import type { OpenCodeApi } from "./api.ts";
import { callOfPart, toolPartSchema } from "./events.ts";

const DATA_URL = /^data:(image\/[\w.+-]+);base64,/;

/** A part of any other kind is bookkeeping. */
const partSchema = z
  .discriminatedUnion("type", [
    toolPartSchema,
    z.object({ type: z.enum(["text", "reasoning"]), text: z.string(), synthetic: z.boolean().optional() }),
    z.object({ type: z.literal("file"), url: z.string() }),
  ])
  .optional()
  .catch(undefined);

const messageSchema = z.object({
  info: z.object({
    id: z.string(),
    role: z.string(),
    time: z.object({ created: z.number(), completed: z.number().optional() }),
    /** True for the summary that a compaction writes. */
    summary: z.unknown().optional(),
    error: z.object({ name: z.string(), data: z.unknown().optional() }).optional(),
  }),
  parts: z.array(partSchema),
});

const sessionSchema = z.object({ revert: z.object({ messageID: z.string() }).optional() });

type Message = z.infer<typeof messageSchema>;

export async function readHistory(api: OpenCodeApi, sessionId: string): Promise<TimedEvent[]> {
  const path = `/session/${encodeURIComponent(sessionId)}`;
  const { revert } = await api.get(path, sessionSchema);
  const messages = await api.get(`${path}/message`, z.array(messageSchema));
  // What the person has undone is deleted only at the next prompt.
  const undone = messages.findIndex(({ info }) => info.id === revert?.messageID);
  return messages.slice(0, undone < 0 ? undefined : undone).flatMap((message) => {
    const { role, time } = message.info;
    const events = role === "user" ? promptOf(message) : replyOf(message);
    return events.map((event) => ({ event, atMs: time.completed ?? time.created }));
  });
}

function promptOf({ parts }: Message): PastEvent[] {
  const texts = parts.flatMap((part) => (part?.type === "text" && !part.synthetic ? part.text : []));
  const images = parts.flatMap((part) => {
    const match = part?.type === "file" && DATA_URL.exec(part.url);
    return match && match[1] ? { mediaType: match[1], base64: part.url.slice(match[0].length) } : [];
  });
  return texts.length + images.length > 0 ? [{ type: "prompt", text: texts.join("\n"), images }] : [];
}

function replyOf({ info: { summary, error }, parts }: Message): PastEvent[] {
  if (summary === true) return [];
  const events = parts.flatMap((part): PastEvent[] => {
    if (!part || part.type === "file") return [];
    if (part.type !== "tool") return [{ type: part.type, text: part.text }];
    const call = callOfPart(part);
    const started: PastEvent = { type: "toolStarted", use: toolUseOf(call) };
    if (call.status !== "completed" && call.status !== "failed") return [started];
    return [
      started,
      { type: "toolEnded", id: call.toolCallId, ok: call.status === "completed", output: outputOf(call) },
    ];
  });
  if (!error) return events;
  const message = textField(error.data, "message") || error.name;
  return [...events, error.name === "MessageAbortedError" ? { type: "cancelled" } : { type: "failed", message }];
}
