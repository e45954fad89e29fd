// Schedules and their runs, in words.
import { oneLine } from "../../client/harmless.ts";
import { type AutomationEntry, type Client, conditionOf, pauseReasonOf } from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { formatTime } from "../format.ts";
import { print, printJson } from "../output.ts";

const SHOWN_TIMES = 3;

export const timeIn = ({ definition }: AutomationEntry, time: string): string =>
  formatTime(time, definition.triggers[0]?.schedule.timeZone);

export const describeTriggers = ({ definition }: AutomationEntry): string =>
  definition.triggers.map(({ schedule }) => `${schedule.expression} (${schedule.timeZone})`).join(", ") || "by hand";

export function describeNext(entry: AutomationEntry): string {
  if (entry.nextRunAt) return timeIn(entry, entry.nextRunAt);
  if (entry.definition.enabled) return "none";
  const reason = pauseReasonOf(entry);
  return reason ? `paused: ${reason}` : "paused";
}

/** Says what was `done` to a schedule, and when it will run, so that a wrong expression shows at once. */
export async function reportSchedule(
  client: Client,
  done: string,
  entry: AutomationEntry,
  json?: boolean,
): Promise<void> {
  if (json) return printJson(entry);
  const times = await nextTimes(client, entry);
  const subject = `${done} "${oneLine(entry.definition.title)}" (${oneLine(shortId(entry.resource))}).`;
  print(
    `${subject} Next runs:${times.length > 0 ? "" : ` none${entry.definition.enabled ? "" : `, as it is ${describeNext(entry)}`}.`}`,
  );
  for (const time of times) print(`  ${timeIn(entry, time)}`);
}

async function nextTimes(client: Client, { definition, nextRunAt, runCount = 0 }: AutomationEntry): Promise<string[]> {
  if (!nextRunAt) return [];
  const previews = await Promise.all(
    definition.triggers.map(({ schedule }) => client.request("x-hostler/previewSchedule", schedule)),
  );
  const endMs = Date.parse(conditionOf(definition, "afterDate")?.date ?? "") || Infinity;
  const left = (conditionOf(definition, "afterRuns")?.max ?? Infinity) - runCount;
  return [...new Set(previews.flatMap(({ times }) => times))]
    .filter((time) => Date.parse(time) < endMs)
    .sort()
    .slice(0, Math.min(left, SHOWN_TIMES));
}
