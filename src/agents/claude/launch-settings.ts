// How Claude is set up for one chat.
import type { EffortLevel, Options, Settings } from "@anthropic-ai/claude-agent-sdk";
import type { AdapterSetup } from "../adapter-setup.ts";
import { AgentError, type ConversationContext, type ConversationStart, type TurnSettings } from "../agent.ts";
import type { SwitchedOff } from "../loaded.ts";
import type { Endpoint } from "../transports.ts";
import { SHELL_PREFIX } from "./launcher.ts";
import type { LaunchOptions } from "./runtime.ts";
import type { StandIn } from "./untrusted-project.ts";

/** It also marks a transcript as one of Hostler's own. */
export const CONVERSATION_TITLE = "Hostler chat";

const EFFORTS: EffortLevel[] = ["low", "medium", "high", "xhigh", "max"];

/** Each would send the user's own credential to a configured transport, or send its requests elsewhere. */
const OWN_ENDPOINT_VARIABLES = [
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_UNIX_SOCKET",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_USE_ANTHROPIC_AWS",
  "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
  "CLAUDE_CODE_USE_BEDROCK",
  "CLAUDE_CODE_USE_FOUNDRY",
  "CLAUDE_CODE_USE_GATEWAY_AUTH",
  "CLAUDE_CODE_USE_MANTLE",
  "CLAUDE_CODE_USE_VERTEX",
];

/** The settings that can change between turns. */
export interface LiveSettings {
  model: string | null;
  effortLevel: EffortLevel | null;
  disableSkillShellExecution: true | null;
}

export function liveSettings({ model, effort, level }: TurnSettings, trusted: boolean): LiveSettings {
  const effortLevel = EFFORTS.find((known) => known === effort) ?? null;
  if (effort !== undefined && !effortLevel) {
    throw new AgentError("failed", `Claude has no reasoning effort "${effort}". Use one of: ${EFFORTS.join(", ")}.`);
  }
  return {
    model: model?.id ?? null,
    effortLevel,
    // A command written into a skill runs as the skill loads, and passes no hook.
    disableSkillShellExecution: !trusted || level === "read-only" ? true : null,
  };
}

export function launchOptions(
  context: ConversationContext,
  endpoint: Endpoint | undefined,
  standIn: StandIn | undefined,
): LaunchOptions {
  const live = liveSettings(context.settings, context.trusted);
  return {
    ...startOptions(context.start),
    cwd: context.cwd,
    projectConfigRoot: standIn?.folder,
    env: {
      ...context.credential.env,
      // The host tools' descriptions and results name one another, without `mcp__hostler__`.
      CLAUDE_AGENT_SDK_MCP_NO_PREFIX: "1",
      CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1",
    },
    model: live.model ?? undefined,
    effort: live.effortLevel ?? undefined,
    systemPrompt: { type: "preset", preset: "claude_code" },
    // Saves the request that would name the conversation.
    title: CONVERSATION_TITLE,
    includePartialMessages: true,
    forwardSubagentText: true,
    settings: {
      ...overrides(endpoint, live.model, standIn?.launcher),
      ...(context.switchedOff && leavingOut(context.switchedOff)),
      disableSkillShellExecution: live.disableSkillShellExecution ?? undefined,
    },
  };
}

/** For a process that is only asked questions: no hook or MCP server runs, and no conversation is stored. */
export function inertOptions(setup: AdapterSetup, cwd: string): LaunchOptions {
  return {
    cwd,
    env: setup.sharedCredentialEnv(),
    settings: { disableAllHooks: true },
    strictMcpConfig: true,
    persistSession: false,
  };
}

/** Not `toggleMcpServer`, which writes to the user's own config and so would bind their other sessions too. */
function leavingOut({ skills, mcpServers }: SwitchedOff): Settings {
  return {
    skillOverrides: Object.fromEntries(skills.map((name) => [name, "off"])),
    deniedMcpServers: mcpServers.map((serverName) => ({ serverName })),
  };
}

function startOptions(start: ConversationStart): Options {
  switch (start.kind) {
    case "new":
      return {};
    case "resume":
      return { resume: start.handle };
    case "fork":
      return { resume: start.handle, resumeSessionAt: start.checkpoint, forkSession: true };
  }
}

/** These outrank the user's and the project's settings files, which in turn outrank the process's environment. */
function overrides(endpoint: Endpoint | undefined, model: string | null, launcher: string | undefined): Settings {
  const settings: Settings = {
    showThinkingSummaries: true,
    // Messages reach a chat through the host, which counts them.
    crossSessionInbound: "refuse",
    // Bare mode would switch off the hook that asks for permission.
    env: { CLAUDE_CODE_SIMPLE: "0", ...(launcher && { [SHELL_PREFIX]: launcher }) },
    // Commands start through it, also in a sandbox that hides the home folder. This adds to the user's own list.
    ...(launcher && { sandbox: { filesystem: { allowRead: [launcher] } } }),
  };
  if (!endpoint) return settings;
  return {
    ...settings,
    apiKeyHelper: "",
    env: {
      ...settings.env,
      ...Object.fromEntries(OWN_ENDPOINT_VARIABLES.map((name) => [name, ""])),
      ANTHROPIC_BASE_URL: endpoint.baseUrl,
      // With no key at all, Claude would fall back on the user's sign-in.
      ANTHROPIC_API_KEY: endpoint.apiKey ?? "none",
      // Its small jobs would otherwise ask for a model that the endpoint may not have.
      ANTHROPIC_DEFAULT_HAIKU_MODEL: model ?? "",
    },
  };
}
