// Makes the host's trust in a folder, not Codex's own list, decide whether the project's .codex folders load.
import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { ConversationContext } from "../agent.ts";
import { isRepositoryRoot, projectFolders } from "../project-folders.ts";
import type { Config, ConfigLayer, ThreadParams } from "./wire.ts";

/** Codex's own default for all of a project's instructions together. */
const MAX_INSTRUCTIONS_LENGTH = 32 * 1024;

/** `layers` are the config layers that Codex, left alone, finds for the folder. */
export async function trustParams(
  { cwd, trusted }: Pick<ConversationContext, "cwd" | "trusted">,
  config: Config,
  layers: ConfigLayer[],
): Promise<Pick<ThreadParams, "config" | "developerInstructions">> {
  const projectLayers = layers.filter(({ name }) => name.dotCodexFolder);
  const folders = [cwd, ...projectLayers.map(({ name }) => dirname(name.dotCodexFolder ?? cwd))];
  const marked = (level: string) => Object.fromEntries(folders.map((folder) => [folder, { trust_level: level }]));

  if (trusted) {
    // Codex wants each hook reviewed too, in a screen of its own. Trusting the folder stands for that review.
    return { config: { projects: marked("trusted"), bypass_hook_trust: projectLayers.length > 0 } };
  }
  if (projectLayers.every(({ disabledReason }) => disabledReason)) return { config: {} };
  // The user has trusted it in Codex. The only way to undo that also stops Codex reading AGENTS.md.
  const instructions = await projectInstructions(cwd, config.project_doc_fallback_filenames ?? []);
  return {
    config: { projects: marked("untrusted") },
    developerInstructions: [config.developer_instructions, instructions].filter(Boolean).join("\n\n"),
  };
}

/** One file from each folder, from the repository's root down to `cwd`. */
async function projectInstructions(cwd: string, fallbackNames: string[]): Promise<string> {
  const names = ["AGENTS.override.md", "AGENTS.md", ...fallbackNames];
  const files = foldersFromRoot(cwd).flatMap(
    (folder) => names.map((name) => join(folder, name)).find(isPlainFile) ?? [],
  );
  const texts = await Promise.all(
    files.map(async (file) => `# Instructions from ${file}\n\n${await readFile(file, "utf8")}`),
  );
  return texts.join("\n\n").slice(0, MAX_INSTRUCTIONS_LENGTH);
}

/** A repository can link to a device that never ends. */
const isPlainFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** Outside a repository, Codex looks no higher than `cwd`. */
function foldersFromRoot(cwd: string): string[] {
  const folders = projectFolders(cwd);
  return folders.some(isRepositoryRoot) ? folders : [cwd];
}
