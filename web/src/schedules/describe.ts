// Schedules and their runs, in words.
import cronstrue from "cronstrue";
import { type AutomationEntry, type CronSchedule, pauseReasonOf, type RunSummary } from "hostler/client";
import type { Phase } from "../ui/phase-icon.tsx";
import { formatTime, TIME_ZONE } from "../ui/time.ts";

const { hour12 } = new Intl.DateTimeFormat([], { hour: "numeric" }).resolvedOptions();
const CRON_WORDS = { throwExceptionOnParseError: false, use24HourTimeFormat: !hour12, trimHoursLeadingZero: true };

export const describeTriggers = ({ definition }: AutomationEntry): string =>
  definition.triggers.map(({ schedule }) => describeCron(schedule)).join("; ") || "Only by hand";

function describeCron({ expression, timeZone }: CronSchedule): string {
  const words = cronstrue.toString(expression, CRON_WORDS);
  return timeZone === TIME_ZONE ? words : `${words} (${timeZone})`;
}

export function describeNext(entry: AutomationEntry): string {
  if (entry.nextRunAt) return formatTime(entry.nextRunAt);
  const reason = pauseReasonOf(entry);
  return reason ? `None: ${reason}` : "None";
}

export const phaseOfRun = ({ lifecycle: { status } }: RunSummary): Phase => (status === "pending" ? "queued" : status);
