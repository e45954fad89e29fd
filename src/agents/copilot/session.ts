// Creates, resumes or forks the runtime's session for a chat.
import type { CopilotClient, CopilotSession, ProviderConfig, SessionConfigBase, Tool } from "@github/copilot-sdk";
import type { ConversationContext } from "../agent.ts";
import type { Endpoint } from "../transports.ts";
import { forkThrough } from "./fork.ts";
import { questionHandler } from "./questions.ts";
import { TRUSTED, untrustedConfig, withoutDiscovery } from "./trust.ts";

export async function openSession(
  client: CopilotClient,
  context: ConversationContext,
  config: SessionConfigBase,
): Promise<CopilotSession> {
  const { cwd, trusted, start } = context;
  const existing = start.kind === "fork" ? await forkThrough(client, start.handle, start.checkpoint) : handleOf(start);
  const open = (folderConfig: SessionConfigBase): Promise<CopilotSession> =>
    existing
      ? client.resumeSession(existing, { ...config, ...folderConfig })
      : client.createSession({
          ...config,
          ...folderConfig,
          trustWorkingDirectory: trusted ? "session" : undefined,
          // The process may have read this folder's instructions for an earlier chat.
          refreshCustomInstructions: true,
        });

  const folderConfig = trusted ? TRUSTED : await untrustedConfig(client, cwd);
  const session = await open(folderConfig);
  if (trusted && !existing) return session;
  // Only a session can ask whether the runtime trusts a folder. It loads nothing that runs code before its first turn.
  const { folderTrust } = session.rpc.permissions;
  if ((await folderTrust.isTrusted({ path: cwd })).trusted === trusted) return session;
  // A resumed session cannot be trusted on its own, so the folder joins the runtime's list.
  if (trusted) await folderTrust.addTrusted({ path: cwd });
  await session.disconnect();
  return open(trusted ? folderConfig : { ...folderConfig, ...(await withoutDiscovery(client, cwd)) });
}

export function sessionConfig(context: ConversationContext, endpoint: Endpoint | undefined): SessionConfigBase {
  return {
    clientName: "hostler",
    workingDirectory: context.cwd,
    streaming: true,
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

function handleOf(start: ConversationContext["start"]): string | undefined {
  return start.kind === "new" ? undefined : start.handle;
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
