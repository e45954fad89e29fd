// Finding the host, and choosing the token for it.
import packageJson from "../../package.json" with { type: "json" };
import { oneLine } from "../client/harmless.ts";
import { type Client, connect, ConnectionError, ErrorCode, ProtocolError, TaskDeletedError } from "../client/index.ts";
import { agentCredentialIn } from "../config/agent-credential.ts";
import { dataFolder } from "../config/folders.ts";
import { readHostRecord } from "../config/host-record.ts";
import { runningHostUrl } from "../config/local-host.ts";
import { readToken } from "../config/token.ts";
import { ExitCode, ExitError } from "./exit.ts";
import { restartAdvice, versionMismatch } from "./host-version.ts";
import { note } from "./output.ts";
import { agentCredential, isSameHost } from "./principal.ts";

export interface HostOptions {
  data?: string;
  url?: string;
}

/** Long enough for a host to be restarted under a command that follows a task. */
const RECONNECT_FOR_MS = 30_000;
const FORBIDDEN = 403;

/** Runs `use` against the host, after starting one in the background if the data folder has none. */
export async function withHost<Result>(options: HostOptions, use: (client: Client) => Promise<Result>) {
  const client = (await findHost(options)) ?? (await startAndConnect(options));
  const mismatch = versionMismatch(client, options);
  if (mismatch) note(oneLine(mismatch), "yellow");
  try {
    return await use(client);
  } catch (error) {
    if (error instanceof TaskDeletedError) throw new ExitError(ExitCode.cancelled, error.message);
    if (error instanceof ProtocolError && error.code === ErrorCode.methodNotFound) {
      const advice = mismatch ? "" : ` ${restartAdvice(options)}`;
      throw new Error(`The host is too old for this command.${advice}`, { cause: error });
    }
    if (!(error instanceof ConnectionError)) throw error;
    if (error.status === FORBIDDEN) {
      throw new Error("The host no longer takes this command's token. If that was rotated, run the command again.", {
        cause: error,
      });
    }
    throw new ExitError(ExitCode.noHost, `${error.message} Run \`hostler\` to start it again; your sessions are kept.`);
  } finally {
    client.close();
  }
}

/** Undefined if no host runs on the data folder. A host named by `--url` has to answer. */
export async function findHost(options: HostOptions): Promise<Client | undefined> {
  if (agentCredential(options)) throw new Error("Only a person can do that, and this is an agent's shell.");
  const folder = dataFolder(options.data, process.env);
  const url = options.url ?? readHostRecord(folder)?.url;
  if (url === undefined) return undefined;

  if (!options.url && !isOwnHost(folder, url)) return undefined;

  try {
    return await open(url, /[?&]tkn=/.test(url) ? undefined : personToken(options, url));
  } catch (error) {
    if (!(error instanceof ConnectionError) || error.status !== undefined || !URL.canParse(url)) throw error;
    if (options.url) throw new ExitError(ExitCode.noHost, `${error.message} Check --url, and that the host runs.`);
    return undefined;
  }
}

/** The data folder's token goes only to that folder's own host, and never from an agent's shell. */
export function personToken({ data }: HostOptions, url: string): string | undefined {
  const folder = dataFolder(data, process.env);
  const inUrl = URL.canParse(url) ? new URL(url).searchParams.get("tkn") : null;
  const mayReadFile = isOwnHost(folder, url) && !agentCredentialIn(process.env);
  return inUrl ?? (mayReadFile ? readToken(folder, process.env) : process.env.HOSTLER_TOKEN?.trim() || undefined);
}

const isOwnHost = (folder: string, url: string): boolean => isSameHost(url, runningHostUrl(folder));

async function startAndConnect(options: HostOptions): Promise<Client> {
  const [{ startService }, { startInBackground }] = await Promise.all([
    import("./service/start.ts"),
    import("./background.ts"),
  ]);
  const folder = dataFolder(options.data, process.env);
  const find = () => findHost(options);
  return (await startService(folder, find)) ?? startInBackground(folder, find);
}

const open = (url: string, token: string | undefined): Promise<Client> =>
  connect({
    url,
    token,
    clientInfo: { name: "hostler-cli", version: packageJson.version },
    reconnect: { giveUpAfterMs: RECONNECT_FOR_MS },
  });
