// The little that the host reads of OpenCode's config. What is malformed counts as absent: OpenCode reports it.
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import { projectFolders } from "../../project-folders.ts";

const CONFIG_FILES = ["opencode.json", "opencode.jsonc"];
const FRONT_MATTER = /^---\r?\n(?:.*\r?\n)*?---(?:\r?\n|$)/;

export interface Command {
  name: string;
  template: string;
}

/** What one config file, or the rest of one config folder, declares. */
export interface Config {
  agents: string[];
  commands: Command[];
  instructions: string[];
  skillPaths: string[];
  hasPlugins: boolean;
  shell?: string;
}

const strings = z.array(z.string()).catch([]);

const fileSchema = z.object({
  agent: z.record(z.string(), z.unknown()).catch({}),
  command: z.record(z.string(), z.object({ template: z.string() })).catch({}),
  instructions: strings,
  skills: z.object({ paths: strings }).catch({ paths: [] }),
  plugin: z.unknown().optional(),
  plugins: z.unknown().optional(),
  shell: z.string().optional().catch(undefined),
});

export function userConfigFolder(env: Record<string, string>): string {
  return join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "opencode");
}

export function userConfigs(env: Record<string, string>): Promise<Config[]> {
  return Promise.all([
    ...readFolder(userConfigFolder(env)),
    ...(env.OPENCODE_CONFIG ? [readConfigFile(env.OPENCODE_CONFIG)] : []),
    ...(env.OPENCODE_CONFIG_DIR ? readFolder(env.OPENCODE_CONFIG_DIR) : []),
  ]);
}

export function projectConfigs(cwd: string): Promise<Config[]> {
  return Promise.all(
    projectFolders(cwd).flatMap((folder) => [...readConfigFiles(folder), ...readFolder(join(folder, ".opencode"))]),
  );
}

/** Empty unless `path` is a plain file: a repository can link to a device that never ends. */
export async function readText(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? readFile(path, "utf8") : "";
}

function readFolder(folder: string): Promise<Config>[] {
  return [...readConfigFiles(folder), readSubfolders(folder)];
}

function readConfigFiles(folder: string): Promise<Config>[] {
  return CONFIG_FILES.map((name) => readConfigFile(join(folder, name)));
}

async function readConfigFile(path: string): Promise<Config> {
  const json: unknown = parse(await readText(path), [], { allowTrailingComma: true });
  const file = fileSchema.safeParse(json).data ?? fileSchema.parse({});
  return {
    agents: Object.keys(file.agent),
    commands: Object.entries(file.command).map(([name, { template }]) => ({ name, template })),
    instructions: file.instructions,
    skillPaths: file.skills.paths,
    hasPlugins: file.plugin !== undefined || file.plugins !== undefined,
    shell: file.shell,
  };
}

async function readSubfolders(folder: string): Promise<Config> {
  const named = (kind: string): string[] => subfoldersOf(folder, kind);
  const documents = async (kind: string): Promise<Command[]> =>
    (await Promise.all(named(kind).map(readMarkdown))).flat();
  return {
    agents: (await documents("agent")).map(({ name }) => name),
    commands: await documents("command"),
    instructions: [],
    skillPaths: [],
    hasPlugins: named("plugin").length > 0,
  };
}

/** OpenCode takes the name in the singular or the plural. */
export function subfoldersOf(folder: string, kind: string): string[] {
  return [join(folder, kind), join(folder, `${kind}s`)].filter((path) => existsSync(path));
}

async function readMarkdown(folder: string): Promise<Command[]> {
  const files = await readdir(folder, { recursive: true }).catch(() => []);
  return Promise.all(
    files
      .filter((file) => file.endsWith(".md"))
      .map(async (file) => {
        const text = await readText(join(folder, file));
        const givenName = FRONT_MATTER.exec(text)?.[0].match(/^name:\s*["']?([^"'\r\n]+)/m)?.[1];
        const name = givenName?.trim() ?? file.slice(0, -".md".length).replaceAll(sep, "/");
        return { name, template: text.replace(FRONT_MATTER, "").trim() };
      }),
  );
}
