// Creates, resumes or forks the runtime's session for a chat.
import type { CopilotClient, CopilotSession, ProviderConfig, SessionConfigBase, Tool } from "@github/copilot-sdk";
import type { ConversationContext } from "../agent.ts";
import type { Endpoint } from "../transports.ts";
import { forkThrough } from "./fork.ts";
import { questionHandler } from "./questions.ts";
import { folderConfig } from "./trust.ts";

export async function openSession(
  client: CopilotClient,
  context: ConversationContext,
  chatConfig: SessionConfigBase,
): Promise<CopilotSession> {
  const { start, switchedOff } = context;
  const folder = await folderConfig(client, context);
  const config = {
    ...chatConfig,
    ...folder,
    disabledSkills: switchedOff?.skills,
    disabledMcpServers: [...(folder.disabledMcpServers ?? []), ...(switchedOff?.mcpServers ?? [])],
  };
  switch (start.kind) {
    case "new":
      return client.createSession({
        ...config,
        // The process may have read this folder's instructions for an earlier chat.
        refreshCustomInstructions: true,
      });
    case "resume":
      return client.resumeSession(start.handle, config);
    case "fork":
      return client.resumeSession(await forkThrough(client, start.handle, start.checkpoint), config);
  }
}

export function sessionConfig(context: ConversationContext, endpoint: Endpoint | undefined): SessionConfigBase {
  return {
    clientName: "hostler",
    workingDirectory: context.cwd,
    streaming: true,
    gitHubToken: context.token,
    model: context.settings.model?.id,
    reasoningEffort: context.settings.effort,
    provider: endpoint && providerOf(endpoint),
    modelCapabilities: capabilitiesAt(endpoint),
    tools: hostTools(context),
    onUserInputRequest: questionHandler(context),
  };
}

/** For a model that it does not know, the runtime would drop images in silence. An endpoint can refuse them aloud. */
export function capabilitiesAt(endpoint: Endpoint | undefined): SessionConfigBase["modelCapabilities"] {
  return endpoint && { supports: { vision: true } };
}

function providerOf({ baseUrl, apiKey, api = "completions" }: Endpoint): ProviderConfig {
  return api === "anthropic" ? { type: api, baseUrl, apiKey } : { type: "openai", wireApi: api, baseUrl, apiKey };
}

function hostTools(context: ConversationContext): Tool[] {
  return context.tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    parameters: inputSchema,
    defer: "never",
    skipPermission: true,
    overridesBuiltInTool: true,
    async handler(input, { toolCallId }) {
      const { ok, text } = await context.callTool({ id: toolCallId, name, input });
      return { resultType: ok ? "success" : "failure", textResultForLlm: text };
    },
  }));
}
