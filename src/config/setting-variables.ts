// The environment variables that the settings name.
import type { Settings } from "./settings.ts";

export const notificationVariables = ({ notifications = {} }: Settings): string[] =>
  Object.values(notifications).flatMap(({ urlEnv, tokenEnv }) => [urlEnv, tokenEnv].flatMap((name) => name ?? []));

export const transportVariables = ({ agents = {} }: Settings): string[] =>
  Object.values(agents).flatMap(({ transports = {} }) =>
    Object.values(transports).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []),
  );

/** Those that are missing from `env`, and that an agent's own `env` does not supply. */
export function unsetVariables(settings: Settings, env: NodeJS.ProcessEnv): string[] {
  const keys = Object.entries(settings.agents ?? {}).flatMap(([id, agent]) =>
    transportVariables({ agents: { [id]: agent } }).filter((name) => !agent.env?.[name]),
  );
  return [...new Set([...notificationVariables(settings), ...keys])].filter((name) => !env[name]?.trim());
}
