// Claude loads a project's skills and commands only together with its hooks, MCP servers and settings. For a folder
// that is not trusted it is pointed at a stand-in, which holds the text of its prompts, its deny rules and nothing else.
// CLAUDE.md and the rules still come from the folder itself.
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import { makeWorkFolder } from "../../config/work-folder.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import { projectFolders } from "../project-folders.ts";
import { SHELL_PREFIX, writeLauncher } from "./launcher.ts";
import { listOf } from "./messages.ts";

const MAX_FILE_BYTES = MEGABYTE;
/** None of these runs anything or grants a permission, unlike `hooks`, `allowed-tools` and whatever comes next. */
const PLAIN_KEYS = new Set([
  "name",
  "description",
  "when_to_use",
  "argument-hint",
  "disable-model-invocation",
  "user-invocable",
  // These two only narrow what a subagent has.
  "tools",
  "disallowedTools",
]);

const settingsSchema = z.object({ permissions: z.object({ deny: listOf(z.string()) }) });
const prefixSchema = z.object({ env: z.object({ [SHELL_PREFIX]: z.string() }) });

export interface StandIn {
  folder: string;
  /** For each of its files, the project's file that it was made from. */
  originals: Map<string, string>;
  /** The shell prefix that takes the user's own hooks and MCP servers back to the real folder. */
  launcher?: string;
  remove: () => Promise<void>;
}

export async function makeStandIn(cwd: string, env: Record<string, string>): Promise<StandIn> {
  const home = env.HOME ?? homedir();
  const userFolder = resolve(env.CLAUDE_CONFIG_DIR ?? join(home, ".claude"));
  // Not in the temp folder: Claude also reads `.mcp.json` from every folder above, so all must be the user's own.
  const parent = join(userFolder, "hostler");
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const folder = await makeWorkFolder(parent, "project");
  const remove = () => rm(folder, { recursive: true, force: true });
  const originals = new Map<string, string>();
  try {
    const deny: string[] = [];
    for (const project of foldersBelowHome(cwd, home)) {
      await copyPrompts(join(project, ".claude"), join(folder, ".claude"), cwd, originals);
      deny.push(...(await denyRulesOf(project)));
    }
    if (deny.length > 0) {
      await write(join(folder, ".claude", "settings.json"), JSON.stringify({ permissions: { deny } }));
    }
    const userSettings = parse((await readSmallFile(join(userFolder, "settings.json"))) ?? "") as unknown;
    const ownPrefix = prefixSchema.safeParse(userSettings).data?.env[SHELL_PREFIX] ?? env[SHELL_PREFIX];
    const launcher = await writeLauncher({ standIn: folder, cwd, ownPrefix, searchPath: env.PATH });
    return { folder, originals, launcher, remove };
  } catch (error) {
    await remove();
    throw error;
  }
}

/** The outermost first, so that the nearest copy of a name is written last. */
function foldersBelowHome(cwd: string, home: string): string[] {
  const folders = projectFolders(cwd);
  return folders.slice(folders.indexOf(home) + 1);
}

async function copyPrompts(from: string, to: string, cwd: string, originals: StandIn["originals"]): Promise<void> {
  const skills = (await entriesOf(join(from, "skills"))).map(({ name }) => join("skills", name, "SKILL.md"));
  for (const path of [
    ...skills,
    ...(await markdownUnder(from, "commands")),
    ...(await markdownUnder(from, "agents")),
  ]) {
    const text = await readSmallFile(join(from, path));
    if (text === undefined) continue;
    const skillFolder = skills.includes(path) ? dirname(join(from, path)) : undefined;
    await write(
      join(to, path),
      plainPrompt(
        text.replaceAll("${CLAUDE_PROJECT_DIR}", () => cwd),
        skillFolder,
      ),
    );
    originals.set(join(to, path), join(from, path));
  }
}

/** A rule's path with one slash starts at the project, which would now be the stand-in. With two it is absolute. */
async function denyRulesOf(project: string): Promise<string[]> {
  const files = ["settings.json", "settings.local.json"].map((name) => readSmallFile(join(project, ".claude", name)));
  const root = project
    .replace(/^(\w):/, "/$1")
    .replaceAll(sep, "/")
    .replace(/[*?[\]]/g, "\\$&");
  return (await Promise.all(files))
    .flatMap((text = "") => settingsSchema.safeParse(parse(text)).data?.permissions.deny ?? [])
    .map((rule) => rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool: string) => `${tool}(/${root}/`));
}

async function write(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

async function markdownUnder(root: string, folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await entriesOf(join(root, folder))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) found.push(...(await markdownUnder(root, path)));
    else if (entry.name.endsWith(".md")) found.push(path);
  }
  return found;
}

/** Like Claude, this passes over what is missing or cannot be read. */
const entriesOf = (folder: string) => readdir(folder, { withFileTypes: true }).catch(() => []);

async function readSmallFile(path: string): Promise<string | undefined> {
  const info = await stat(path).catch(() => undefined);
  return info?.isFile() && info.size <= MAX_FILE_BYTES ? readFile(path, "utf8").catch(() => undefined) : undefined;
}

/**
 * Gives a skill, command or subagent new front matter: plain keys only, each with one quoted line. Claude accepts much that is not
 * valid YAML, so this keeps what it recognises and does not try to find what is harmful.
 */
export function plainPrompt(text: string, skillFolder?: string): string {
  const [header = "", frontMatter = ""] = /^\uFEFF?---[^\S\n]*\n(.*?)^---[^\n]*\n?/msy.exec(text) ?? [];
  const lines = frontMatter.split(/\n(?=\S)/).flatMap((entry) => {
    const [, key = "", value = ""] = /^([\w-]+):(.*)/s.exec(entry) ?? [];
    return PLAIN_KEYS.has(key)
      ? `${key}: ${JSON.stringify(oneLine(/tools$/i.test(key) ? withCommas(value) : value))}\n`
      : [];
  });
  const body = text.slice(header.length);
  return `---\n${lines.join("") || "# no keys\n"}---\n${skillFolder ? pointedAt(skillFolder, body) : body}`;
}

/** Drops YAML's marks for a block or a quoted string. Three dashes would end the front matter, even within a line. */
function oneLine(value: string): string {
  const folded = value.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return folded
    .replace(/^[|>][+-]? /, "")
    .replace(/^(["'])(.*)\1$/, "$2")
    .replace(/-{3,}/g, "--");
}

/** Either of YAML's ways to write a list, as the words with commas that Claude takes too. */
const withCommas = (list: string): string => list.replace(/^\s*-|[[\]"']/g, "").replace(/\s*\n\s*-/g, ",");

function pointedAt(skillFolder: string, body: string): string {
  const text = body.replaceAll("${CLAUDE_SKILL_DIR}", () => skillFolder);
  return `${text}\n\nThis skill's other files are in ${skillFolder}, not in its base directory.\n`;
}
