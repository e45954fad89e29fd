// Says what an ACP error or stop reason means for a turn.
import type { AuthMethod, RequestError, StopReason } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { AgentFailure } from "../events.ts";

const AUTH_REQUIRED = -32000;

/** Agents often send a stock message, with the cause in `data`. */
const detailSchema = z.union([
  z.string(),
  z.object({ details: z.string() }).transform(({ details }) => details),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

export function signInAdvice(displayName: string, methods: AuthMethod[]): string {
  const how = methods[0]?.description ?? methods[0]?.name ?? "run it in a terminal and follow its prompts";
  return `Sign in to ${displayName}: ${sentence(how)}`;
}

export function requestFailure(error: RequestError, signIn: string, status?: number): AgentFailure {
  const detail = detailSchema.safeParse(error.data).data;
  const message = (detail ? `${error.message}: ${detail}` : error.message).replace(/^Internal error: /, "");
  if (error.code === AUTH_REQUIRED || status === 401 || /\b401\b|unauthori[sz]ed/i.test(message)) {
    return { kind: "signedOut", message: `${sentence(message)} ${signIn}` };
  }
  if (status === 429 || /\b429\b|rate.?limit/i.test(message)) return { kind: "rateLimited", message };
  if (/session not found|unknown session/i.test(message)) return { kind: "forgotten", message };
  return { kind: "failed", message };
}

const STOP_NOTICES = new Map<StopReason, string>([
  ["max_tokens", "The reply was cut off at the model's output limit."],
  ["max_turn_requests", "The agent stopped at its limit of model requests for one turn."],
  ["refusal", "The model refused to go on."],
]);

/** For a turn that ended early without failing. */
export function stopNotice(reason: StopReason): string | undefined {
  return STOP_NOTICES.get(reason);
}

function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
