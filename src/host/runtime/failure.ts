import type { AgentFailure } from "../../agents/events.ts";
import { Meta } from "../../protocol/extensions.ts";
import type { ErrorInfo } from "../../protocol/state.ts";

const LONGEST_LIMIT_MS = 366 * 24 * 3_600_000;

/** A reset that has passed belongs to an earlier limit, and one that is years away is in the wrong unit. */
export function errorOf({ kind, message, resetsAtMs = 0 }: AgentFailure, nowMs: number): ErrorInfo {
  const isCredible = nowMs < resetsAtMs && resetsAtMs < nowMs + LONGEST_LIMIT_MS;
  return {
    errorType: kind,
    message,
    ...(isCredible && { _meta: { [Meta.resetsAt]: new Date(resetsAtMs).toISOString() } }),
  };
}
