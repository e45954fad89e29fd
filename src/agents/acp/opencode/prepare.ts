// Starts OpenCode with the host's settings on top of the user's, and its HTTP API as the side channel.
import { rm } from "node:fs/promises";
import type { Launch, SideChannel } from "../side-channel.ts";
import { OpenCodeApi } from "./api.ts";
import { configContent } from "./config.ts";
import { listModels } from "./models.ts";
import { createPluginGate } from "./plugin-gate.ts";
import { readUntrustedProject } from "./project.ts";
import { watchSession } from "./watch.ts";

export async function prepareOpenCode(launch: Launch): Promise<{ launch: Launch; sideChannel: SideChannel }> {
  const project = launch.trusted ? undefined : await readUntrustedProject(launch.cwd);
  const content = await configContent(launch, project);
  const api = await OpenCodeApi.reserve(launch.cwd);
  const gate = project?.hasPlugins ? await createPluginGate(launch.env) : undefined;
  return {
    launch: {
      ...launch,
      args: [...launch.args, ...api.serverArgs],
      env: {
        ...launch.env,
        ...api.serverEnv,
        ...(project && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
        ...(gate && { OPENCODE_CONFIG_DIR: gate }),
        OPENCODE_CONFIG_CONTENT: content,
        // The tested version stays, and its question tool would hang.
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_ENABLE_QUESTION_TOOL: "0",
      },
    },
    sideChannel: {
      listModels: () => listModels(api),
      watch: (sessionId, context) => watchSession(api, sessionId, context),
      async close() {
        api.close();
        if (gate) await rm(gate, { recursive: true, force: true, maxRetries: 3 });
      },
    },
  };
}
