// Claude's errors, as the failures that the host knows.
import { RESTART_HOST } from "../../config/restart-advice.ts";
import type { AgentFailure } from "../events.ts";

export const SIGN_IN_HINT =
  `Set ANTHROPIC_API_KEY or a cloud provider's variables (Bedrock, Vertex, Foundry) and ${RESTART_HOST}, ` +
  "or use the sign-in that your own Claude Code already has.";

/** `transport` names the configured transport that was in use, if one was. A 403 can have another cause, which `said` names. */
export function refusedCredential(transport: string | undefined, said?: string): AgentFailure {
  const cure = transport
    ? `The transport "${transport}" refused its key. Set the variable that its apiKeyEnv names and ${RESTART_HOST}.`
    : `Claude could not sign in. ${SIGN_IN_HINT}`;
  return { kind: "signedOut", message: said ? `${cure}\n${said}` : cure };
}

/** Claude gives its reason for not starting on stdout, so the report of its exit lacks it. The SDK has it as text. */
export function startFailure(sdkError: string, exit: AgentFailure): AgentFailure {
  const reason = /returned an error result: (.+)/s.exec(sdkError)?.[1];
  if (!reason) return exit;
  return { kind: /^No (conversation|message) found/.test(reason) ? "forgotten" : "failed", message: reason };
}
