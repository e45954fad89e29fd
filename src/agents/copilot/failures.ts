// Sorts the runtime's errors into the kinds that the host acts on.
import type { ErrorData } from "@github/copilot-sdk";
import { RESTART_HOST } from "../../config/restart-advice.ts";
import { messageOf } from "../../protocol/errors.ts";
import { AgentError } from "../agent.ts";
import type { AgentFailure } from "../events.ts";

export const SIGNED_OUT =
  "Copilot is not signed in. Run `npx @github/copilot login` or `gh auth login`, " +
  `or set COPILOT_GITHUB_TOKEN and ${RESTART_HOST}.`;

// The runtime gives these no code.
const NO_CREDENTIAL = /No GitHub OAuth token/i;
const MISSING_SESSION =
  /session not found|not found in session|no persisted or in-memory events|journal is unavailable|session file (not found|is corrupted)/i;

/** `transport` is the configured one that the turn went to, if it did not go to GitHub. */
export function turnFailure(error: ErrorData, transport: string | undefined): AgentFailure {
  const { errorType, statusCode, remediation } = error;
  const message = typeof error.message === "string" ? error.message : "Copilot failed without saying why.";
  if (
    errorType === "authentication" ||
    statusCode === 401 ||
    remediation === "sign_in" ||
    NO_CREDENTIAL.test(message)
  ) {
    const cure = transport ? keyRefused(transport) : SIGNED_OUT;
    // A 403 can have another cause, such as a model that the account may not use.
    return { kind: "signedOut", message: statusCode === 403 ? `${cure}\n${message}` : cure };
  }
  const limited = errorType === "rate_limit" || errorType === "quota" || statusCode === 429;
  return { kind: limited ? "rateLimited" : "failed", message };
}

/** What to throw for a request that the runtime has refused. */
export function requestError(cause: unknown): unknown {
  if (cause instanceof AgentError || !MISSING_SESSION.test(messageOf(cause))) return cause;
  return new AgentError("forgotten", "Copilot no longer has this conversation.", { cause });
}

const keyRefused = (transport: string): string =>
  `The transport "${transport}" refused Copilot's API key. To sign in, put a valid key in the variable that its ` +
  `apiKeyEnv names, and ${RESTART_HOST}.`;
