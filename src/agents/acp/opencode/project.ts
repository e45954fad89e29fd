// OpenCode loads all of a project's config or none of it. For an untrusted folder, the host finds the harmless parts.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { CONFIG_FILES, readConfig, readText } from "./config-files.ts";

/** The first of these that a project has hides the others. */
const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];
const FRONT_MATTER = /^---\r?\n(?:.*\r?\n)*?---(?:\r?\n|$)/;

export interface UntrustedProject {
  instructions: string[];
  skillFolders: string[];
  /** Each command's template, by name. */
  commands: Map<string, string>;
  hasPlugins: boolean;
}

export async function readUntrustedProject(cwd: string): Promise<UntrustedProject> {
  const folders = foldersDownTo(cwd);
  const existing = (...names: string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => join(folder, name))).filter((path) => existsSync(path));
  const inside = (path: string): string[] =>
    folders.map((folder) => resolve(folder, path)).filter((found) => found.startsWith(`${folders[0]}${sep}`));

  const configFiles = existing(...CONFIG_FILES, ...CONFIG_FILES.map((name) => join(".opencode", name)));
  const configs = await Promise.all(configFiles.map(readConfig));
  const commandFiles = await Promise.all(existing(".opencode/command", ".opencode/commands").map(readCommands));
  return {
    instructions: [
      ...(INSTRUCTION_FILES.map((name) => existing(name)).find((files) => files.length > 0) ?? []),
      ...configs.flatMap(({ instructions }) => instructions.flatMap(inside)),
    ],
    skillFolders: [
      ...existing(".opencode/skill", ".opencode/skills"),
      ...configs.flatMap(({ skills }) => skills.paths.flatMap(inside)),
    ],
    commands: new Map([
      ...configs.flatMap(({ command }) =>
        Object.entries(command).map(([name, { template }]) => [name, template] as const),
      ),
      ...commandFiles.flat(),
    ]),
    hasPlugins:
      existing(".opencode/plugin", ".opencode/plugins").length > 0 ||
      configs.some(({ plugin, plugins }) => plugin !== undefined || plugins !== undefined),
  };
}

/** From the root of the repository, or else of the disk. */
function foldersDownTo(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder || existsSync(join(folder, ".git")) ? [folder] : [...foldersDownTo(parent), folder];
}

async function readCommands(folder: string): Promise<[name: string, template: string][]> {
  const files = await readdir(folder, { recursive: true }).catch(() => []);
  return Promise.all(
    files
      .filter((file) => file.endsWith(".md"))
      .map(async (file): Promise<[string, string]> => {
        const text = await readText(join(folder, file));
        return [file.slice(0, -".md".length).replaceAll(sep, "/"), text.replace(FRONT_MATTER, "").trim()];
      }),
  );
}
