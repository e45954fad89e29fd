import { invalid } from "../protocol/errors.ts";
import { PERMISSION_LEVELS, type PermissionLevel } from "../protocol/extensions.ts";
import type { Config, ConfigSchema, JsonObject } from "../protocol/state.ts";
import type { Session } from "../store/records.ts";

const DEFAULT_LEVEL: PermissionLevel = "ask";

export const SESSION_CONFIG_SCHEMA: ConfigSchema = {
  type: "object",
  properties: {
    permissionLevel: {
      type: "string",
      title: "Permissions",
      enum: [...PERMISSION_LEVELS],
      enumLabels: ["Read only", "Ask", "Edit files", "Full access"],
      enumDescriptions: [
        "Changes nothing.",
        "Asks before it writes or runs a command.",
        "Writes in this folder, and asks for the rest.",
        "Writes, runs commands and delegates without asking.",
      ],
      default: DEFAULT_LEVEL,
      sessionMutable: true,
    },
    isolation: {
      type: "string",
      title: "Isolation",
      enum: ["folder"],
      enumLabels: ["Folder"],
      default: "folder",
      readOnly: true,
    },
  },
};

/** Fills in the defaults, and drops the keys that clients send for other hosts. */
export function resolveSessionConfig(requested: JsonObject = {}): Config {
  const values = { permissionLevel: parseLevel(requested.permissionLevel ?? DEFAULT_LEVEL), isolation: "folder" };
  return { schema: SESSION_CONFIG_SCHEMA, values };
}

/** Refuses values that the session could not honour. Keys that it does not know are harmless. */
export function checkSessionConfig(config: JsonObject = {}): void {
  if (config.permissionLevel !== undefined) parseLevel(config.permissionLevel);
  if (config.isolation !== undefined && config.isolation !== "folder") {
    throw invalid(`isolation must be "folder": a session works in the folder that it is given.`);
  }
}

export function levelOf({ state }: Session): PermissionLevel {
  return PERMISSION_LEVELS.find((level) => level === state.config?.values.permissionLevel) ?? DEFAULT_LEVEL;
}

function parseLevel(value: unknown): PermissionLevel {
  const level = PERMISSION_LEVELS.find((each) => each === value);
  if (!level) throw invalid(`permissionLevel must be one of: ${PERMISSION_LEVELS.join(", ")}.`);
  return level;
}
