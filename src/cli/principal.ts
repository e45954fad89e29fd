// Whether a command speaks as the person, or as the hosted agent that ran it.
import { agentCredentialIn, type HostAccess } from "../config/agent-credential.ts";
import { dataFolder } from "../config/folders.ts";
import { runningHostUrl } from "../config/local-host.ts";
import { isLoopback } from "../config/loopback.ts";
import { usageError } from "./exit.ts";

const EVERY_ADDRESS = ["0.0.0.0", "[::]"];

/** Set in an agent's shell, whatever HOSTLER_DATA is there, unless `--url` names another host. */
export function agentCredential({ url, data }: { url?: string; data?: string }): HostAccess | undefined {
  const credential = agentCredentialIn(process.env);
  if (!credential || (url !== undefined && !isSameHost(url, credential.url))) return undefined;
  if (url === undefined && data !== undefined && !isSameHost(credential.url, runningHostUrl(dataFolder(data, {})))) {
    throw usageError("In an agent's shell, --data can name only the host that runs the agent. Leave it out.");
  }
  return credential;
}

export function isSameHost(one: string, other = ""): boolean {
  if (!URL.canParse(one) || !URL.canParse(other)) return false;
  const addressOf = ({ hostname, port }: URL) =>
    `${isLoopback(hostname) || EVERY_ADDRESS.includes(hostname) ? "localhost" : hostname}:${port}`;
  return addressOf(new URL(one)) === addressOf(new URL(other));
}
