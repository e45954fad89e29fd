// The options with which `run` and `schedule` describe a new session.
import type { Client, JsonObject, PermissionLevel } from "../client/index.ts";
import type { HostOptions } from "./connection.ts";
import { ensureInstalled } from "./install.ts";

export interface SessionOptions extends HostOptions {
  agent?: string;
  model?: string;
  cwd?: string;
  permissions?: PermissionLevel;
  worktree?: boolean;
  base?: string;
}

/** `old` supplies what the options leave out. */
export function sessionConfig({ permissions, worktree, base }: SessionOptions, old: JsonObject = {}): JsonObject {
  return {
    ...old,
    permissionLevel: permissions ?? old.permissionLevel,
    isolation: worktree === undefined ? old.isolation : worktree ? "worktree" : "folder",
    branch: base ?? old.branch,
  };
}

/** The agent and, if one was asked for, the model's selection id. */
export async function chooseAgent(
  client: Client,
  { agent, model, url }: SessionOptions,
): Promise<{ provider: string; id?: string }> {
  const resolveModel = (name: string) => client.request("x-hostler/resolveModel", { model: name, provider: agent });
  if (model && !agent) return resolveModel(model);
  const provider = agent ?? (await client.request("x-hostler/agents")).defaultAgent;
  if (!url) await ensureInstalled(client, provider);
  return model ? resolveModel(model) : { provider };
}
