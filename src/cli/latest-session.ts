import type { Client } from "../client/index.ts";

export async function latestSession(client: Client): Promise<string> {
  const [latest] = (await client.request("listSessions", { limit: 1 })).items;
  if (!latest) throw new Error("There is no task yet. Start one with `hostler run`.");
  return latest.resource;
}
