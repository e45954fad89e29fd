import { type HostOptions, withHost } from "../connection.ts";
import { ExitCode } from "../exit.ts";
import { printJson, printTable } from "../output.ts";

export async function main(options: HostOptions & { json?: boolean }, name: string | undefined): Promise<number> {
  const { trials } = await withHost(options, (client) => client.request("x-hostler/testNotifications", { name }));
  if (options.json) printJson(trials);
  else {
    printTable(
      ["TARGET", "RESULT"],
      trials.map((trial) => [trial.name, trial.problem ?? "Sent."]),
    );
  }
  return trials.some(({ problem }) => problem) ? ExitCode.failed : ExitCode.ok;
}
