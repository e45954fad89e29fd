// The options with which `run` and `schedule` describe a new session.
import type { Client, PermissionLevel } from "../client/index.ts";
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

/** Absent if it is to be the model's owner. */
export async function chooseAgent(client: Client, { agent, model, url }: SessionOptions): Promise<string | undefined> {
  if (model && !agent) return undefined;
  const provider = agent ?? (await client.request("x-hostler/agents")).defaultAgent;
  if (!url) await ensureInstalled(client, provider);
  return provider;
}
