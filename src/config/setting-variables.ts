// The environment variables that the settings name.
import type { Settings } from "./settings.ts";

export const notificationVariables = ({ notifications = {} }: Settings): string[] =>
  Object.values(notifications).flatMap(({ urlEnv, tokenEnv }) => [urlEnv, tokenEnv].flatMap((name) => name ?? []));

export const transportVariables = ({ agents = {} }: Settings): string[] =>
  Object.values(agents).flatMap(({ transports = {} }) =>
    Object.values(transports).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []),
  );
