// What an agent's process inherits from the host's environment.
import type { AgentSettings } from "../config/settings.ts";

/** The person's token, and the credential of any agent that started this host. Windows ignores the case of a name. */
const HOST_SECRET = /^HOSTLER_(TOKEN$|AGENT_)/i;

const VENDOR_VARIABLE = /^((ANTHROPIC|CLAUDE|OPENAI|CODEX|COPILOT|OPENCODE|GEMINI)_|(GH|GITHUB)_TOKEN$)/i;

/** `withheld` names further secrets of the host's. */
export function agentEnvironment(
  hostEnv: NodeJS.ProcessEnv,
  settings: AgentSettings,
  withheld: Iterable<string> = [],
): Record<string, string> {
  const secrets = new Set(Array.from(withheld, (name) => name.toUpperCase()));
  const inherited = Object.entries(hostEnv).flatMap(([name, value]): [string, string][] =>
    value === undefined || HOST_SECRET.test(name) || secrets.has(name.toUpperCase()) ? [] : [[name, value]],
  );
  return { ...Object.fromEntries(inherited), ...settings.env };
}

/** The names, never the values, of the set variables that steer a runtime's sign-in or settings. */
export function vendorVariables(env: NodeJS.ProcessEnv): string[] {
  return Object.keys(env)
    .filter((name) => env[name] && VENDOR_VARIABLE.test(name))
    .sort();
}
