import { type HostOptions, withHost } from "../connection.ts";
import { ExitCode, ExitError } from "../exit.ts";
import { printJson, printTable } from "../output.ts";

export async function main(options: HostOptions & { json?: boolean }, name: string | undefined): Promise<number> {
  const { trials } = await withHost(options, async (client) => {
    // The host would try the targets from before the edit, which are not the ones in question.
    const { settings } = await client.request("x-hostler/status");
    if (settings?.mistake) throw new ExitError(ExitCode.failed, settings.mistake);
    return client.request("x-hostler/testNotifications", { name });
  });
  if (options.json) printJson(trials);
  else {
    printTable(
      ["TARGET", "RESULT"],
      trials.map((trial) => [trial.name, trial.problem ?? "Sent."]),
    );
  }
  return trials.some(({ problem }) => problem) ? ExitCode.failed : ExitCode.ok;
}
