import { oneLine } from "../../client/harmless.ts";
import { AUTOMATIONS_CHANNEL } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import type { HostOptions } from "../connection.ts";
import { commandLine } from "../format.ts";
import { note, print, printJson } from "../output.ts";
import { withSchedule } from "../schedules/find.ts";

export function main(options: HostOptions & { json?: boolean }, spelling: string): Promise<void> {
  return withSchedule(options, spelling, async (client, { resource, definition, runs }) => {
    await client.dispatch(AUTOMATIONS_CHANNEL, { type: "automation/removed", resource });
    if (options.json) printJson({ removed: resource });
    else print(`Removed "${oneLine(definition.title)}". The sessions of its runs are kept.`);
    const running = runs.find(({ lifecycle }) => lifecycle.status === "running");
    if (!running) return;
    const stop = commandLine(options, "cancel", "--tree", shortId(running.resource));
    note(`One is still at work. Stop it with \`${stop}\`.`, "yellow");
  });
}
