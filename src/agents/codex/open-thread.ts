import type { JsonObject } from "../../protocol/state.ts";
import type { ConversationContext, ConversationStart, HostToolDefinition, TurnSettings } from "../agent.ts";
import type { Endpoint } from "../transports.ts";
import type { AppServer } from "./app-server.ts";
import { refusesNewProvider } from "./failures.ts";
import { configuredServers, loadingConfig } from "./loaded.ts";
import type { Rpc } from "./rpc.ts";
import { isGate } from "./tool-gate.ts";
import { trustParams } from "./trust.ts";
import type { OpenedThread, ThreadParams } from "./wire.ts";

const TOOL_NAMESPACE = "host";

/** Two things that Codex would do without asking: search the web, and type into a command that is already running. */
const BELOW_FULL_LEVEL = { web_search: "disabled", "features.unified_exec_tty": false };

export interface ThreadRequest {
  start: ConversationStart;
  settings: TurnSettings;
  endpoint: Endpoint | undefined;
}

export interface LoadedThread extends OpenedThread {
  /** The effort that the user's config asks for, which a resumed thread may not be on. */
  configuredEffort: string | null;
  /** Part of the config follows from this, and changes only when the thread is loaded again. */
  atFullLevel: boolean;
  configuredServers: string[];
  /** Of the user's or the project's own. */
  mayHaveHooks: boolean;
}

/** Starts, resumes or forks a thread. Codex keeps few of these settings, so each of the three sends them all. */
export async function openThread(
  { rpc, gateConfig }: AppServer,
  context: ConversationContext,
  { start, settings, endpoint }: ThreadRequest,
): Promise<LoadedThread> {
  const { config, layers } = await rpc.request("config/read", { cwd: context.cwd, includeLayers: true });
  const trust = await trustParams(context, config, layers ?? []);
  const atFullLevel = settings.level === "full";
  const servers = configuredServers(layers ?? [], context.trusted);
  const params: ThreadParams = {
    cwd: context.cwd,
    model: settings.model?.id,
    modelProvider: endpoint ? providerId(endpoint) : (config.model_provider ?? "openai"),
    approvalPolicy: "untrusted",
    approvalsReviewer: "user",
    // With any other, Codex writes trust for the folder into the user's config.toml. Each turn sets its own.
    sandbox: "read-only",
    developerInstructions: trust.developerInstructions,
    config: {
      ...trust.config,
      ...gateConfig,
      ...loadingConfig(context, servers),
      ...(endpoint && providerConfig(endpoint)),
      ...(!atFullLevel && BELOW_FULL_LEVEL),
      "shell_environment_policy.set": context.credential.env,
      // Otherwise a code-mode model reaches the host tools only from a script, which stops waiting after 30 seconds.
      "features.code_mode.direct_only_tool_namespaces": [TOOL_NAMESPACE],
      "features.default_mode_request_user_input": false,
      "features.unbounded_connection_retries": false,
    },
  };
  const [opened, { data: listed }] = await Promise.all([
    load(rpc, start, params, context.tools),
    rpc.request("hooks/list", { cwds: [context.cwd] }),
  ]);
  return {
    ...opened,
    configuredEffort: config.model_reasoning_effort,
    atFullLevel,
    configuredServers: servers.map(({ name }) => name),
    // The list leaves out those of a project that only the host trusts.
    mayHaveHooks: trust.config.bypass_hook_trust === true || !listed.every(({ hooks }) => hooks.every(isGate)),
  };
}

async function load(
  rpc: Rpc,
  start: ConversationStart,
  params: ThreadParams,
  tools: HostToolDefinition[],
): Promise<OpenedThread> {
  if (start.kind === "new") return rpc.request("thread/start", { ...params, dynamicTools: namespaceOf(tools) });
  const stored = { ...params, threadId: start.handle, excludeTurns: true as const };
  if (start.kind === "fork") return rpc.request("thread/fork", { ...stored, lastTurnId: start.checkpoint });
  try {
    return await rpc.request("thread/resume", stored);
  } catch (error) {
    if (!refusesNewProvider(error)) throw error;
    // A copy may have another provider, and keeps the ids of the turns, so the checkpoints stay good.
    return rpc.request("thread/fork", stored);
  }
}

function namespaceOf(tools: HostToolDefinition[]): JsonObject[] {
  if (tools.length === 0) return [];
  return [
    {
      type: "namespace",
      name: TOOL_NAMESPACE,
      description: "Tools of the host that runs you, for working with the person and with other agents' sessions.",
      tools: tools.map((tool) => ({ type: "function", ...tool })),
    },
  ];
}

const providerId = ({ name }: Endpoint): string => `hostler-${name}`;

/** A provider that does not ask for OpenAI's sign-in never gets it. */
function providerConfig(endpoint: Endpoint): JsonObject {
  const { baseUrl, apiKey } = endpoint;
  const id = providerId(endpoint);
  const provider = { name: id, base_url: baseUrl, wire_api: "responses", experimental_bearer_token: apiKey };
  return { model_providers: { [id]: provider } };
}
