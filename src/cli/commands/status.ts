import { oneLine } from "../../client/harmless.ts";
import { type Client, counted, formatAge } from "../../client/index.ts";
import { dataFolder } from "../../config/folders.ts";
import { findHost, type HostOptions } from "../connection.ts";
import { ExitCode } from "../exit.ts";
import { commandLine } from "../format.ts";
import { versionMismatch } from "../host-version.ts";
import { alignColumns, note, print, printJson } from "../output.ts";
import { describeMistake } from "../settings-mistake.ts";

type Options = HostOptions & { json?: boolean };

export async function main(options: Options): Promise<number | void> {
  const client = await findHost(options);
  const mismatch = client && versionMismatch(client, options);
  if (mismatch) note(oneLine(mismatch), "yellow");
  if (client) return showStatus(client, options).finally(() => client.close());
  const folder = dataFolder(options.data, process.env);
  if (options.json) printJson({ running: false, dataFolder: folder });
  else print(`No host is running on ${folder}. Start one with \`${commandLine(options)}\`.`);
  return ExitCode.noHost;
}

export async function showStatus(client: Client, options: Options): Promise<void> {
  const status = await client.request("x-hostler/status");
  if (options.json) return printJson({ running: true, ...status });
  print(`Hostler ${status.version} is running at ${status.url}`);
  const rows = [
    ["Process", `${status.pid}, started ${formatAge(status.startedAt)}`],
    ["Data", status.dataFolder],
    ["Work", `${counted(status.sessions, "session")}, ${counted(status.runningTurns, "turn")} running`],
    ["Environment", status.environment.join(", ") || "none of the agents' variables"],
  ];
  if (status.settings?.mistake) rows.push(["Settings", describeMistake(status.settings.mistake)]);
  if (status.problem) rows.unshift(["Problem", status.problem.message]);
  for (const line of alignColumns(rows)) print(`  ${line}`);
}
