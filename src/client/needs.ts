// Replying to what an agent waits for from a person.
import { Choice } from "../protocol/extensions.ts";
import type { ConfirmationOption, InputAnswer, Need, ToolCall } from "../protocol/state.ts";
import type { Client } from "./client.ts";

export type Question = Extract<Need, { kind: "chatInput" }>;
export type PendingCall = Extract<ToolCall, { status: "pending-confirmation" }>;
export type Confirmation = Need & { turnId: string; toolCall: PendingCall };

type Call = Pick<Confirmation, "chat" | "turnId" | "toolCall">;

export const isQuestion = (need: Need): need is Question => need.kind === "chatInput";

export const isConfirmation = (need: Need): need is Confirmation =>
  need.kind === "toolConfirmation" && need.toolCall.status === "pending-confirmation";

/** The option with that id, among those that allow the call. */
export const allowance = ({ toolCall }: Call, id: string): ConfirmationOption | undefined =>
  toolCall.options?.find((option) => option.id === id && option.kind === "approve");

export function approve(client: Client, need: Call, choice: string = Choice.allowOnce): Promise<void> {
  return client.dispatch(need.chat, {
    type: "chat/toolCallConfirmed",
    turnId: need.turnId,
    toolCallId: need.toolCall.toolCallId,
    approved: true,
    confirmed: "user-action",
    selectedOptionId: allowance(need, choice)?.id,
  });
}

export function deny(client: Client, need: Call, reasonMessage?: string): Promise<void> {
  return client.dispatch(need.chat, {
    type: "chat/toolCallConfirmed",
    turnId: need.turnId,
    toolCallId: need.toolCall.toolCallId,
    approved: false,
    reason: "denied",
    reasonMessage,
    selectedOptionId: need.toolCall.options?.find(({ kind }) => kind === "deny")?.id,
  });
}

/** Without `answers`, declines. */
export function answer(
  client: Client,
  need: Pick<Question, "chat" | "request">,
  answers?: Record<string, InputAnswer>,
): Promise<void> {
  const response = answers ? "accept" : "decline";
  return client.dispatch(need.chat, { type: "chat/inputCompleted", requestId: need.request.id, response, answers });
}
