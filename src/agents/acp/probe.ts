import { rm } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { client } from "@agentclientprotocol/sdk";
import { makeWorkFolder } from "../../config/work-folder.ts";
import { AgentError, type AgentProbe, type ModelListing } from "../agent.ts";
import type { LoadedItem } from "../loaded.ts";
import type { TimedEvent } from "../own-cli.ts";
import { closingOnFailure, startAgent, type AgentLink, type DeclaredAgent } from "./agent-link.ts";
import { modelsOf } from "./session-options.ts";
import type { SideChannel } from "./side-channel.ts";

export async function probe(declared: DeclaredAgent, signal: AbortSignal): Promise<AgentProbe> {
  // An empty folder, so that no project's settings load.
  const cwd = await makeWorkFolder(tmpdir(), "hostler-probe");
  try {
    const env = declared.setup.sharedCredentialEnv();
    const link = await startAgent(declared, { cwd, trusted: false, env, signal, client: client() });
    const models = await closingOnFailure(link, () => link.sideChannel?.listModels() ?? listThroughSession(link, cwd));
    await link.close();
    return { models };
  } catch (error) {
    if (error instanceof AgentError && error.kind === "signedOut") return { models: [], signedOut: error.message };
    throw error;
  } finally {
    await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Only through a side channel: ACP itself lists commands only in a session, which the agent would keep. */
export function listCommands(declared: DeclaredAgent, cwd: string, signal: AbortSignal): Promise<LoadedItem[]> {
  return askAside(declared, cwd, signal, (sideChannel) => sideChannel.listCommands());
}

/** Only through a side channel: ACP's replay opens the session, and gives no times. */
export function readHistory(
  declared: DeclaredAgent,
  handle: string,
  cwd: string,
  signal: AbortSignal,
): Promise<TimedEvent[]> {
  return askAside(declared, cwd, signal, (sideChannel) => sideChannel.readHistory(handle));
}

async function askAside<Item>(
  declared: DeclaredAgent,
  cwd: string,
  signal: AbortSignal,
  ask: (sideChannel: SideChannel) => Promise<Item[]>,
): Promise<Item[]> {
  // With git switched off it finds no repository, and so leaves no note of its own in one.
  const env = { ...declared.setup.sharedCredentialEnv(), GIT_DIR: devNull };
  const link = await startAgent(declared, { cwd, trusted: false, env, signal, client: client() });
  const items = await closingOnFailure(link, async () => (link.sideChannel ? ask(link.sideChannel) : []));
  await link.close();
  return items;
}

async function listThroughSession({ agent, capabilities }: AgentLink, cwd: string): Promise<ModelListing[]> {
  const { sessionId, configOptions } = await agent.request("session/new", { cwd, mcpServers: [] });
  if (capabilities.sessionCapabilities?.delete) await agent.request("session/delete", { sessionId });
  return modelsOf(configOptions ?? [], capabilities.promptCapabilities?.image ?? false);
}
