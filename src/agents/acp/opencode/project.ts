// OpenCode loads all of a project's config or none of it. For an untrusted folder, the host finds the harmless parts.
import { existsSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { projectFolders } from "../../project-folders.ts";
import { type Config, projectConfigs, subfoldersOf } from "./config-files.ts";

/** The first of these that a project has hides the others. */
const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];

/** Its paths are absolute, and inside the project. */
export type UntrustedProject = Omit<Config, "agents" | "shell">;

export async function readUntrustedProject(cwd: string): Promise<UntrustedProject> {
  const folders = projectFolders(cwd);
  const root = join(folders[0] ?? cwd, sep);
  const inProject = (path: string): string[] =>
    folders.map((folder) => resolve(folder, path)).filter((found) => found.startsWith(root));

  const configs = await projectConfigs(cwd);
  const instructionFiles = INSTRUCTION_FILES.map((name) => inProject(name).filter((path) => existsSync(path)));
  return {
    commands: configs.flatMap(({ commands }) => commands),
    instructions: [
      ...(instructionFiles.find((files) => files.length > 0) ?? []),
      ...configs.flatMap(({ instructions }) => instructions.flatMap(inProject)),
    ],
    skillPaths: [
      ...folders.flatMap((folder) => subfoldersOf(join(folder, ".opencode"), "skill")),
      ...configs.flatMap(({ skillPaths }) => skillPaths.flatMap(inProject)),
    ],
    hasPlugins: configs.some(({ hasPlugins }) => hasPlugins),
  };
}
