import { lastDayHasPassed } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import type { HostOptions } from "../connection.ts";
import { commandLine } from "../format.ts";
import { reportSchedule } from "../schedules/describe.ts";
import { changeSchedule, withSchedule } from "../schedules/find.ts";

export function main(options: HostOptions & { json?: boolean }, spelling: string): Promise<void> {
  return withSchedule(options, spelling, async (client, entry) => {
    if (lastDayHasPassed(entry)) {
      const cure = commandLine(options, "schedule", "edit", shortId(entry.resource), "--no-until");
      throw new Error(`Its last day has passed. First give it a later --until, or run \`${cure}\`.`);
    }
    await reportSchedule(client, "Resumed", await changeSchedule(client, entry, { enabled: true }), options.json);
  });
}
