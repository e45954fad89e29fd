import { formatAge } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { commandLine } from "../format.ts";
import { note, printJson, printTable } from "../output.ts";
import { describeNext, describeTriggers } from "../schedules/describe.ts";
import { listSchedules } from "../schedules/find.ts";

export async function main(options: HostOptions & { json?: boolean }): Promise<void> {
  const entries = await withHost(options, listSchedules);
  if (options.json) return printJson(entries);
  if (entries.length === 0) {
    return note(`There are no schedules. See \`${commandLine({}, "schedule", "add", "--help")}\`.`);
  }
  const rows = entries.map((entry) => {
    const last = entry.runs[0]?.lifecycle;
    const lastRun = last ? `${last.status}, ${formatAge(last.createdAt)}` : "never";
    return [shortId(entry.resource), entry.definition.title, describeTriggers(entry), describeNext(entry), lastRun];
  });
  printTable(["ID", "NAME", "WHEN", "NEXT RUN", "LAST RUN"], rows);
}
