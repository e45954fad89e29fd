import { oneLine } from "../client/harmless.ts";
import type { Client } from "../client/index.ts";
import type { SettingsStatus } from "../protocol/extensions.ts";
import type { HostOptions } from "./connection.ts";
import { awaitsRestart } from "./host-version.ts";
import { note } from "./output.ts";

/** A sentence for each way in which the host does not go by its settings file. */
export function unappliedSettings(settings: SettingsStatus | undefined, options: HostOptions): string[] {
  const { mistake, needRestart = [] } = settings ?? {};
  return [
    ...(mistake ? [`${mistake} Until that is mended, the earlier settings stay.`] : []),
    ...needRestart.map((key) => awaitsRestart(key, options)),
  ];
}

/** For a command that starts work, which would otherwise run on limits or agents that the person thinks replaced. */
export async function warnOfUnappliedSettings(client: Client, options: HostOptions): Promise<void> {
  const { settings } = await client.request("x-hostler/status");
  for (const sentence of unappliedSettings(settings, options)) note(oneLine(sentence), "yellow");
}
