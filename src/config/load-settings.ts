import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../protocol/errors.ts";
import type { Settings } from "./settings.ts";

/** Reads config.jsonc, which need not exist. A mistake in it is thrown as one line that says where it is. */
export async function loadSettings(dataFolder: string): Promise<Settings> {
  const file = join(dataFolder, "config.jsonc");
  if (!existsSync(file)) return {};
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw new Error(`${file} cannot be read: ${messageOf(cause)}`, { cause });
  });
  const { parseSettings } = await import("./parse-settings.ts");
  return parseSettings(new TextDecoder().decode(bytes), file);
}
