// OpenCode 1.19 has a second plugin loader, which imports a project's plugins whatever OPENCODE_DISABLE_PROJECT_CONFIG
// and --pure say. It runs in the background and imports one at a time, starting with those of OPENCODE_CONFIG_DIR. A
// plugin there that never finishes loading therefore keeps it from the project's. The user's own load as ever.
import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeWorkFolder } from "../../../config/work-folder.ts";
import { AgentError } from "../../agent.ts";
import { readText, userConfigFolder } from "./config-files.ts";

/** Returns a temporary folder to set as OPENCODE_CONFIG_DIR. */
export async function createPluginGate(env: Record<string, string>): Promise<string> {
  if (env.OPENCODE_CONFIG_DIR) {
    const cause = "This folder has OpenCode plugins, which cannot be kept off while OPENCODE_CONFIG_DIR is set.";
    throw new AgentError("failed", `${cause} Trust the folder, or unset the variable.`);
  }
  const folder = await makeWorkFolder(tmpdir(), "hostler-opencode");
  const ownInstructions = await readText(join(userConfigFolder(env), "AGENTS.md"));
  // Only the second loader reads the key in the plural.
  writeFileSync(join(folder, "opencode.json"), JSON.stringify({ plugins: ["./gate.js"] }));
  writeFileSync(join(folder, "gate.js"), "await new Promise(() => {});\n");
  // OpenCode now looks for them here.
  if (ownInstructions) writeFileSync(join(folder, "AGENTS.md"), ownInstructions);
  skipPackageInstall(folder);
  return folder;
}

/** OpenCode downloads its plugin library into every config folder that does not seem to have it. */
export function skipPackageInstall(folder: string): void {
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
  writeFileSync(join(folder, "package-lock.json"), JSON.stringify(lock));
}
