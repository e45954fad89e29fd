import { RESTART_HOST } from "../../config/restart-advice.ts";
import type { AgentSettings } from "../../config/settings.ts";
import { AgentError, type ModelRef } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import type { RateLimits, TurnError } from "./wire.ts";

export const HOW_TO_SIGN_IN =
  "Sign in with `npx @openai/codex login`, or check the key of the provider in Codex's config.toml.";

/** What to do when the endpoint behind `model` rejects the credentials. */
export function signInCure({ transports }: AgentSettings, model: ModelRef | undefined): string {
  const name = model?.transport ?? "";
  const transport = transports?.[name];
  if (!transport) return HOW_TO_SIGN_IN;
  return transport.apiKeyEnv
    ? `Set ${transport.apiKeyEnv} to a valid key and ${RESTART_HOST}.`
    : `Give the transport "${name}" an apiKeyEnv in config.jsonc.`;
}

/** Codex gives every refused request the same code, so only the words tell them apart. */
export function refusalOf(message: string): AgentError {
  const forgotten =
    /no rollout found|failed to read session metadata|(thread|turn) not found|invalid (thread|session) id/i.test(
      message,
    );
  return new AgentError(forgotten ? "forgotten" : "failed", `Codex refused: ${message}`);
}

/** Codex resumes a thread only on the provider that it began with. */
export function refusesNewProvider(error: unknown): boolean {
  return error instanceof AgentError && /(change this thread's|chat uses) model provider/.test(error.message);
}

export function failureOf(error: TurnError, cure: string): AgentFailure {
  const { message, additionalDetails, codexErrorInfo: info } = error;
  // While it retries, the message is only a count of attempts.
  const cause = (message.startsWith("Reconnecting") && additionalDetails) || message;
  const code = typeof info === "string" ? info : Object.values(info ?? {})[0]?.httpStatusCode;
  switch (code) {
    case 401:
    case "unauthorized":
      return { kind: "signedOut", message: `Codex's credentials were rejected (${cause}). ${cure}` };
    case 429:
    case "rateLimitExceeded":
    case "usageLimitExceeded":
      return { kind: "rateLimited", message: `Codex is rate limited: ${cause}` };
    default:
      return { kind: "failed", message: cause };
  }
}

/** When the last of the limits that are used up resets, if that is what ended the turn. */
export function resetOf(error: TurnError | null | undefined, limits: RateLimits | undefined): number | undefined {
  if (error?.codexErrorInfo !== "usageLimitExceeded") return undefined;
  const times = [limits?.primary, limits?.secondary].flatMap((window) =>
    window?.resetsAt && window.usedPercent >= 100 ? [window.resetsAt * 1000] : [],
  );
  return times.length > 0 ? Math.max(...times) : undefined;
}
