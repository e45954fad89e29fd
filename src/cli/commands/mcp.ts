import { isUnderAgent } from "../../agents/process/run-records.ts";
import { oneLine } from "../../client/harmless.ts";
import type { PermissionLevel } from "../../client/index.ts";
import { mcpUrlOf } from "../../config/agent-credential.ts";
import { dataFolder } from "../../config/folders.ts";
import { runningHostUrl } from "../../config/local-host.ts";
import { shortId } from "../../protocol/identity.ts";
import type { AdmissionParams } from "../../protocol/requests/outside.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { commandLine } from "../format.ts";
import { hostUrl, OutsideCaller } from "../mcp/outside-caller.ts";
import { serveOnStdio } from "../mcp/stdio.ts";
import { note, printJson, shorten } from "../output.ts";
import { isSameHost } from "../principal.ts";
import { termsOf, type TermsOptions } from "../terms.ts";
import { workingFolder } from "../working-folder.ts";

interface Options extends HostOptions, TermsOptions {
  cwd?: string;
  name?: string;
  permissions?: PermissionLevel;
  http?: boolean;
}

const MAX_NAME_LENGTH = 80;

export async function main(options: Options): Promise<void> {
  await refuseHostedAgent(options);
  const folder = workingFolder(options);
  const admission = (clientName = ""): AdmissionParams => ({
    name: shorten(oneLine(options.name ?? clientName), MAX_NAME_LENGTH) || "MCP client",
    folder,
    level: options.permissions,
    terms: termsOf(options),
  });
  if (options.http) return printHttpEntry(options, admission());
  if (process.stdin.isTTY) note("Serving MCP on standard input. Put this command in an agent's MCP settings.", "dim");
  serveOnStdio(new OutsideCaller(options, admission));
}

/** A runtime may start a server without the chat's credential. As an outside caller, it would escape the chat's limits. */
async function refuseHostedAgent({ url, data }: HostOptions): Promise<void> {
  const folder = dataFolder(data, process.env);
  if (url !== undefined && !isSameHost(url, runningHostUrl(folder))) return;
  if (await isUnderAgent(folder)) throw new Error("This agent runs in Hostler, and has the host tools already.");
}

function printHttpEntry(options: HostOptions, admission: AdmissionParams): Promise<void> {
  return withHost(options, async (client) => {
    const { session, token } = await client.request("x-hostler/admitCaller", { ...admission, lasting: true });
    const url = mcpUrlOf(await hostUrl(client, options));
    printJson({ type: "http", url, headers: { Authorization: `Bearer ${token}` } });
    note(`The token is shown only now. To revoke it, run \`${commandLine(options, "rm", shortId(session))}\`.`, "dim");
  });
}
