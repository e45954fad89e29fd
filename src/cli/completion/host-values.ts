// The candidates that only a running host knows.
import type { Client } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { findHost, type HostOptions } from "../connection.ts";
import type { Candidate } from "./candidates.ts";

const RECENT_SESSIONS = 200;
const PATIENCE_MS = 3000;

async function sessions(client: Client): Promise<Candidate[]> {
  const { items } = await client.request("listSessions", { limit: RECENT_SESSIONS });
  return items.map(({ resource, title }) => [shortId(resource), title]);
}

async function agents(client: Client): Promise<Candidate[]> {
  return (await client.request("x-hostler/agents")).agents.map(({ provider, displayName }) => [provider, displayName]);
}

/** By the name of the argument or option. */
const SOURCES = new Map([
  ["target", sessions],
  ["targets", sessions],
  ["agent", agents],
]);

/** It starts no host, and a key press must not hang on one that is stuck. */
export async function hostValues(name: string, options: HostOptions): Promise<Candidate[]> {
  const source = SOURCES.get(name);
  if (!source) return [];
  setTimeout(() => process.exit(), PATIENCE_MS).unref();
  const client = await findHost(options);
  return client ? source(client).finally(() => client.close()) : [];
}
