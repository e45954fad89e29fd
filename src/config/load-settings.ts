import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../protocol/errors.ts";
import type { Settings } from "./settings.ts";

/** Reads config.jsonc, which need not exist. A mistake in it is thrown as one line that says where it is. */
export async function loadSettings(dataFolder: string): Promise<Settings> {
  const file = join(dataFolder, "config.jsonc");
  if (!existsSync(file)) return {};
  const { parseSettings } = await import("./parse-settings.ts");
  return parseSettings(await readText(file), file);
}

async function readText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw new Error(`${file} cannot be read: ${messageOf(cause)}`, { cause });
  });
  if (!isUtf8(bytes)) throw new Error(`${file} is in another encoding. Save the file as UTF-8.`);
  return new TextDecoder().decode(bytes); // unlike toString(), it drops a byte order mark
}
