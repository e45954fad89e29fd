// One turn of a transcript, as the turn that the host would have stored had it run here.
import type { ToolUse } from "../../agents/events.ts";
import type { PastEvent } from "../../agents/own-cli.ts";
import type { SessionId } from "../../protocol/identity.ts";
import type { ActiveTurn, Attachment, Message, ResponsePart, ToolCall, Turn } from "../../protocol/state.ts";
import { faceOf, shownInput, shownResult } from "../card-face.ts";
import { compactAttachment } from "../contents.ts";
import type { Host } from "../host.ts";

type EventOf<Type> = Extract<PastEvent, { type: Type }>;

export interface PastTurn {
  ordinal: number;
  /** Where it starts in the transcript. */
  line: number;
  startedMs: number;
  endedMs: number;
  prompt: EventOf<"prompt">;
  events: PastEvent[];
}

/** Call it in a transaction, since large content is stored. */
export function turnOf(host: Host, session: SessionId, past: PastTurn): Turn & ActiveTurn {
  const { ordinal, line, startedMs, endedMs, prompt, events } = past;
  const id = `imported-${ordinal}-${line}`;
  const ends = new Map(events.flatMap((event) => (event.type === "toolEnded" ? [[event.id, event]] : [])));
  const responseParts: ResponsePart[] = [];
  let state: Turn["state"] = "complete";
  for (const event of events) {
    const partId = `${id}#${responseParts.length}`;
    if ((event.type === "text" || event.type === "reasoning") && event.text) {
      responseParts.push({ kind: event.type === "text" ? "markdown" : "reasoning", id: partId, content: event.text });
      state = "complete"; // it got over any failure before this
    } else if (event.type === "toolStarted") {
      responseParts.push({
        kind: "toolCall",
        toolCall: callOf(host, session, partId, event.use, ends.get(event.use.id)),
      });
    } else if (event.type === "notice") {
      responseParts.push({ kind: "systemNotification", content: event.text });
    } else if (event.type === "failed") {
      responseParts.push({ kind: "error", error: { errorType: "failed", message: event.message }, resumable: false });
      state = "error";
    } else if (event.type === "cancelled") {
      state = "cancelled";
    }
  }
  const startedAt = new Date(startedMs).toISOString();
  const duration = Math.max(0, endedMs - startedMs);
  return { id, startedAt, duration, message: messageOf(host, session, prompt), responseParts, state };
}

function messageOf(host: Host, session: SessionId, { text, images }: EventOf<"prompt">): Message {
  const attachments = images.map(({ mediaType, base64 }): Attachment => {
    const label = "Pasted image";
    const image = {
      type: "embeddedResource",
      label,
      displayKind: "image",
      data: base64,
      contentType: mediaType,
    } as const;
    return compactAttachment(host, session, image);
  });
  return { text, origin: { kind: "user" }, ...(images.length > 0 && { attachments }) };
}

function callOf(host: Host, session: SessionId, id: string, use: ToolUse, end?: EventOf<"toolEnded">): ToolCall {
  const face = faceOf(use);
  const { name, title, _meta } = face;
  const call = {
    toolCallId: id,
    toolName: name,
    displayName: name,
    invocationMessage: title,
    _meta,
    ...shownInput(host, session, face),
  };
  if (!end) return { ...call, status: "cancelled", reason: "skipped" };
  return {
    ...call,
    status: "completed",
    confirmed: "not-needed",
    ...shownResult(host, session, face, end.ok, end.output),
  };
}
