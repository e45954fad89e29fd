// Reading a turn, as the host and its clients both do.
import { type CauseInfo, Meta, type Sender } from "./extensions.ts";
import type { ActiveTurn, ErrorInfo, Message, ResponsePart, Text, Turn } from "./state.ts";

/** The remark after text that the runtime has thrown away. AHP cannot take a part back. */
export const BROKE_OFF = "The reply broke off here, and the model was asked again.";

/** The remark in a turn after which the agent knows nothing of the chat, as the person wished. */
export const CLEARED = "The agent has cleared its memory of this chat.";

export const isRemark = (part: ResponsePart | undefined, text: string): boolean =>
  part?.kind === "systemNotification" && part.content === text;

/** What the agent said, without its reasoning, its tool calls and any start that broke off. */
export function replyText({ responseParts: parts }: Turn | ActiveTurn): string {
  return parts
    .flatMap((part, index) =>
      part.kind === "markdown" && part.content && !isRemark(parts[index + 1], BROKE_OFF) ? part.content : [],
    )
    .join("\n\n");
}

export function turnError({ state, responseParts }: Turn): ErrorInfo | undefined {
  return state === "error" ? responseParts.findLast((part) => part.kind === "error")?.error : undefined;
}

/** The `errorType` of a turn that a vendor's limit on rate or usage has stopped. */
export const RATE_LIMITED = "rateLimited";

/** When the vendor's limit resets, if that is what stopped the turn and the agent said when. */
export const resetTimeOf = (error: ErrorInfo | undefined): string | undefined =>
  error?._meta?.[Meta.resetsAt] as string | undefined;

/** Absent until the host has taken the message. */
export const senderOf = ({ _meta }: Message): Sender | undefined => _meta?.[Meta.sender] as Sender | undefined;

/** The id of the task that a turn or a queued message belongs to. */
export const taskOf = ({ message }: { message: Message }): string | undefined =>
  (message._meta?.[Meta.cause] as CauseInfo | undefined)?.task;

export const plainText = (text: Text): string => (typeof text === "string" ? text : text.markdown);
