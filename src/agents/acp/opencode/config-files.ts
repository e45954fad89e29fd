// The little that the host reads of OpenCode's config files.
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";

export const CONFIG_FILES = ["opencode.json", "opencode.jsonc"];

const strings = z.array(z.string()).catch([]);

// Whatever is malformed counts as absent. Reporting it is OpenCode's job.
const configSchema = z.object({
  instructions: strings,
  skills: z.object({ paths: strings }).catch({ paths: [] }),
  command: z.record(z.string(), z.object({ template: z.string() })).catch({}),
  plugin: z.unknown().optional(),
  plugins: z.unknown().optional(),
});

export async function readConfig(path: string): Promise<z.infer<typeof configSchema>> {
  const config: unknown = parse(await readText(path), [], { allowTrailingComma: true });
  return configSchema.safeParse(config).data ?? configSchema.parse({});
}

/** Empty unless `path` is a plain file: a repository can link to a device that never ends. */
export async function readText(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? readFile(path, "utf8") : "";
}

export function userConfigFolder(env: Record<string, string>): string {
  return join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "opencode");
}
