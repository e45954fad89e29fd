// Claude's models and sign-in state.
import { tmpdir } from "node:os";
import type { AccountInfo, ModelInfo } from "@anthropic-ai/claude-agent-sdk";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { AgentProbe, ModelListing } from "../agent.ts";
import { configuredModels } from "../transports.ts";
import { SIGN_IN_HINT } from "./failures.ts";
import { inertOptions } from "./launch-settings.ts";
import { ClaudeRuntime, loadSdk, type LaunchOptions } from "./runtime.ts";

export async function probeClaude(setup: AdapterSetup, signal: AbortSignal): Promise<AgentProbe> {
  const options: LaunchOptions = { ...inertOptions(setup, tmpdir()), settingSources: ["user"] };
  const runtime = new ClaudeRuntime(await loadSdk(setup), setup, options, signal);
  const { models, account } = await runtime.ready();
  try {
    // The row named "default" ignores the model that the user's settings pick.
    const { model: defaultModel } = await runtime.query.getContextUsage({ detail: "summary" });
    return {
      models: [...listModels(models, defaultModel), ...configuredModels(setup.settings)],
      signedOut: isSignedIn(account) ? undefined : `Claude is not signed in. ${SIGN_IN_HINT}`,
    };
  } finally {
    // Nobody need wait for the process to leave, and closing never rejects.
    void runtime.close();
  }
}

/** `defaultModel` is the full id of the model that runs when nobody picks one. */
export function listModels(rows: ModelInfo[], defaultModel: string): ModelListing[] {
  const named = rows.filter((row) => row.value !== "default");
  const defaultRow: ModelInfo = named.find((row) => fullIdOf(row) === defaultModel) ?? {
    ...rows.find((row) => fullIdOf(row) === defaultModel),
    value: defaultModel,
    displayName: defaultModel,
    description: "",
  };
  return [...new Set([defaultRow, ...named])].map((row) => ({
    id: row.value,
    transport: "anthropic",
    name: nameFromId(fullIdOf(row)) ?? row.displayName,
    resolvesTo: fullIdOf(row) === row.value ? undefined : fullIdOf(row),
    isDefault: row === defaultRow,
    efforts: row.supportedEffortLevels,
    supportsVision: true,
  }));
}

const fullIdOf = (row: ModelInfo): string => row.resolvedModel ?? row.value;

/** The runtime's own label is just "Opus", but people and other agents ask for "Claude Opus 4.6". */
function nameFromId(id: string): string | undefined {
  const [, family, version] = /claude-([a-z]+)-(\d+(?:-\d{1,2})?)(?!\d)/.exec(id) ?? [];
  if (!family || !version) return undefined;
  const name = `Claude ${family.charAt(0).toUpperCase()}${family.slice(1)} ${version.replace("-", ".")}`;
  return id.endsWith("[1m]") ? `${name} (1M context)` : name;
}

/** A credential is not checked until it is used. */
function isSignedIn({ apiProvider = "firstParty", apiKeySource = "none", tokenSource }: AccountInfo): boolean {
  return apiProvider !== "firstParty" || apiKeySource !== "none" || tokenSource !== "none";
}
