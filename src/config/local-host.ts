// Finding the host that runs on a data folder.
import { agentCredentialIn, type HostAccess } from "./agent-credential.ts";
import { dataFolder } from "./folders.ts";
import { readHostRecord } from "./host-record.ts";
import { readToken } from "./token.ts";

/** What `connect` needs to reach the host that the `hostler` command would use. It starts none. */
export function localHost(options: { dataFolder?: string } = {}): HostAccess {
  const { env } = process;
  if (agentCredentialIn(env)) {
    throw new Error("This program runs inside an agent, which may not use the person's token.");
  }
  const folder = dataFolder(options.dataFolder, env);
  const url = runningHostUrl(folder);
  const token = readToken(folder, env);
  if (!url || !token) throw new Error(`No host is running on ${folder}. Run \`hostler\` to start one.`);
  return { url, token };
}

/** A dead host's port may be someone else's by now, who must not be handed the token. */
export function runningHostUrl(folder: string): string | undefined {
  const record = readHostRecord(folder);
  return record && isAlive(record.pid) ? record.url : undefined;
}

/** Another user's process does not count: it cannot be the host of this user's data folder. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
