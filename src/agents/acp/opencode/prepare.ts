// Starts OpenCode with the host's settings on top of the user's, and its HTTP API as the side channel.
import { rm } from "node:fs/promises";
import type { Launch, SideChannel } from "../side-channel.ts";
import { OpenCodeApi } from "./api.ts";
import { configContent, configuredShell } from "./config.ts";
import { readHistory } from "./history.ts";
import { listCommands, listLoaded, setMcpServer } from "./loaded.ts";
import { listModels } from "./models.ts";
import { createPluginGate } from "./plugin-gate.ts";
import { readUntrustedProject } from "./project.ts";
import { createGatedShell, realShell, type ShellLines } from "./shell-gate.ts";
import { watchSession } from "./watch.ts";

export async function prepareOpenCode(launch: Launch): Promise<{ launch: Launch; sideChannel: SideChannel }> {
  const project = launch.trusted ? undefined : await readUntrustedProject(launch.cwd);
  const shellPath = realShell(await configuredShell(launch), launch.env);
  const api = await OpenCodeApi.reserve(launch.cwd);
  const gate = project?.hasPlugins ? await createPluginGate(launch.env) : undefined;
  let shellLines: ShellLines | undefined;
  const decide = async (line: string) => shellLines?.decide(line) ?? { allowed: false, reason: "No session is open." };
  // Windows cannot run the script that stands in for the shell.
  const shell = process.platform === "win32" ? undefined : await createGatedShell(shellPath, decide);
  return {
    launch: {
      ...launch,
      args: [...launch.args, ...api.serverArgs],
      env: {
        ...launch.env,
        ...api.serverEnv,
        ...shell?.env,
        ...(project && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
        ...(gate && { OPENCODE_CONFIG_DIR: gate }),
        OPENCODE_CONFIG_CONTENT: await configContent(launch, project, shell?.path),
        // The tested version stays, and its question tool would hang.
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_ENABLE_QUESTION_TOOL: "0",
      },
    },
    sideChannel: {
      listModels: () => listModels(api),
      listCommands: () => listCommands(api),
      listLoaded: () => listLoaded(api),
      readHistory: (sessionId) => readHistory(api, sessionId),
      setMcpServer: (name, running) => setMcpServer(api, name, running),
      async watch(sessionId, context) {
        const watch = await watchSession(api, sessionId, context);
        shellLines = watch.shellLines;
        return watch;
      },
      async close() {
        api.close();
        await shell?.close();
        if (gate) await rm(gate, { recursive: true, force: true, maxRetries: 3 });
      },
    },
  };
}
