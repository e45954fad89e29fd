import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../protocol/errors.ts";
import type { Settings } from "./settings.ts";

/** Throws a `SettingError` for what the schema cannot know. */
export type SettingsCheck = (settings: Settings) => void;

export const settingsFileIn = (dataFolder: string): string => join(dataFolder, "config.jsonc");

/** Reads config.jsonc, which need not exist. A mistake in it is thrown as one line that says where it is. */
export async function loadSettings(dataFolder: string, check?: SettingsCheck): Promise<Settings> {
  const file = settingsFileIn(dataFolder);
  if (!existsSync(file)) return {};
  const { parseSettings } = await import("./parse-settings.ts");
  return parseSettings(await readText(file), file, check);
}

async function readText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw new Error(`${file} cannot be read: ${messageOf(cause)}`, { cause });
  });
  if (!isUtf8(bytes)) throw new Error(`${file} is in another encoding. Save the file as UTF-8.`);
  return new TextDecoder().decode(bytes); // unlike toString(), it drops a byte order mark
}
