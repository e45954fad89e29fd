// Finding the host, and choosing the token for it.
import packageJson from "../../package.json" with { type: "json" };
import { type Client, connect, ConnectionError } from "../client/index.ts";
import { dataFolder } from "../config/folders.ts";
import { readHostRecord } from "../config/host-record.ts";
import { readToken } from "../config/token.ts";
import { ExitCode, ExitError } from "./exit.ts";

export interface HostOptions {
  data?: string;
  url?: string;
}

/** Long enough for a host to be restarted under a command that follows a task. */
const RECONNECT_FOR_MS = 30_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Runs `use` against the host, after starting one in the background if the data folder has none. */
export async function withHost<Result>(options: HostOptions, use: (client: Client) => Promise<Result>) {
  const client = (await findHost(options)) ?? (await startAndConnect(options));
  try {
    return await use(client);
  } catch (error) {
    if (!(error instanceof ConnectionError)) throw error;
    throw new ExitError(ExitCode.noHost, `${error.message} Run \`hostler\` to start it again; your sessions are kept.`);
  } finally {
    client.close();
  }
}

/** Undefined if no host runs on the data folder. A host named by `--url` has to answer. */
export async function findHost(options: HostOptions): Promise<Client | undefined> {
  const folder = dataFolder(options.data, process.env);
  const url = options.url ?? readHostRecord(folder)?.url;
  if (url === undefined) return undefined;

  const agentToken = isSameHost(url, process.env.HOSTLER_AGENT_URL) && process.env.HOSTLER_AGENT_TOKEN;
  if (agentToken) return open(new URL(url).origin, agentToken);
  if (!options.url && !isOwnHost(folder, url)) return undefined;

  try {
    return await open(url, /[?&]tkn=/.test(url) ? undefined : personToken(options, url));
  } catch (error) {
    if (!(error instanceof ConnectionError) || error.status !== undefined || !URL.canParse(url)) throw error;
    if (options.url) throw new ExitError(ExitCode.noHost, `${error.message} Check --url, and that the host runs.`);
    return undefined;
  }
}

/** The data folder's token goes only to that folder's own host. */
export function personToken({ data }: HostOptions, url: string): string | undefined {
  const folder = dataFolder(data, process.env);
  const inUrl = URL.canParse(url) ? new URL(url).searchParams.get("tkn") : null;
  return (
    inUrl ?? (isOwnHost(folder, url) ? readToken(folder, process.env) : process.env.HOSTLER_TOKEN?.trim() || undefined)
  );
}

/** A dead host's port may be someone else's by now, who must not be handed the token. */
function isOwnHost(folder: string, url: string): boolean {
  const record = readHostRecord(folder);
  return record !== undefined && isSameHost(url, record.url) && isAlive(record.pid);
}

async function startAndConnect(options: HostOptions): Promise<Client> {
  const { startInBackground } = await import("./background.ts");
  return startInBackground(dataFolder(options.data, process.env), () => findHost(options));
}

const open = (url: string, token: string | undefined): Promise<Client> =>
  connect({
    url,
    token,
    clientInfo: { name: "hostler-cli", version: packageJson.version },
    reconnect: { giveUpAfterMs: RECONNECT_FOR_MS },
  });

function isSameHost(one: string, other = ""): boolean {
  if (!URL.canParse(one) || !URL.canParse(other)) return false;
  const addressOf = ({ hostname, port }: URL) => `${LOOPBACK.test(hostname) ? "localhost" : hostname}:${port}`;
  return addressOf(new URL(one)) === addressOf(new URL(other));
}

/** Another user's process does not count: it cannot be the host of this user's data folder. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
