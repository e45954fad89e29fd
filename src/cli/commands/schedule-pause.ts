import { oneLine } from "../../client/harmless.ts";
import type { HostOptions } from "../connection.ts";
import { print, printJson } from "../output.ts";
import { changeSchedule, withSchedule } from "../schedules/find.ts";

export function main(options: HostOptions & { json?: boolean }, spelling: string): Promise<void> {
  return withSchedule(options, spelling, async (client, entry) => {
    const paused = await changeSchedule(client, entry, { enabled: false });
    if (options.json) printJson(paused);
    else print(`Paused "${oneLine(paused.definition.title)}".`);
  });
}
