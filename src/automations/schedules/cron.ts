// AHP's five-field cron. Croner only works out the times.
import { Cron } from "croner";
import type { CronSchedule } from "../../protocol/automations.ts";
import { invalid, messageOf } from "../../protocol/errors.ts";
import { excerpt } from "../../protocol/schemas/parse.ts";

const PREVIEWED = 5;
const VALUE = "(\\d+|[a-z]{3})";
const ITEM = `(${VALUE}|(\\*|${VALUE}-${VALUE})(/\\d+)?)`;
/** Croner takes more, such as `L` and `@daily`, which other clients of the host could not read. */
const FIELD = new RegExp(`^${ITEM}(,${ITEM})*$`, "i");
const HOW = 'Give minute, hour, day of month, month and day of week, such as "30 9 * * MON-FRI".';

const fieldsOf = (expression: string): string[] => expression.trim().split(/\s+/);

/** The first time strictly after `afterMs`. */
export function nextTime({ expression, timeZone }: CronSchedule, afterMs: number): number | undefined {
  const cron = new Cron(fieldsOf(expression).join(" "), { timezone: timeZone, mode: "5-part" });
  return cron.nextRun(new Date(afterMs))?.getTime();
}

/** Its next times. Throws unless it is a schedule that has some. */
export function previewSchedule(schedule: CronSchedule, nowMs: number): string[] {
  const quoted = `"${excerpt(schedule.expression)}"`;
  const fields = fieldsOf(schedule.expression);
  if (fields.length !== 5 || !fields.every((field) => FIELD.test(field))) {
    throw invalid(`${quoted} is not a cron expression. ${HOW}`);
  }
  checkTimeZone(schedule.timeZone);
  const times: string[] = [];
  try {
    for (
      let ms = nextTime(schedule, nowMs);
      ms !== undefined && times.length < PREVIEWED;
      ms = nextTime(schedule, ms)
    ) {
      times.push(new Date(ms).toISOString());
    }
  } catch (error) {
    throw invalid(`${quoted} is not a cron expression (${messageOf(error).replace(/^CronPattern: /, "")}). ${HOW}`);
  }
  if (times.length === 0) throw invalid(`${quoted} names a day that never comes. Check its day and month.`);
  return times;
}

/** When the clocks of a zone show an ISO time, if that is still to come. */
export function momentIn(time: string, timeZone: string): Date | undefined {
  checkTimeZone(timeZone);
  return new Cron(time, { timezone: timeZone }).nextRun() ?? undefined;
}

function checkTimeZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw invalid(`"${excerpt(timeZone)}" is not a time zone. Give an IANA name, such as Europe/Berlin or UTC.`);
  }
}
