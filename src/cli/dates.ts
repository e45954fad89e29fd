// Local time. The parsers for --since and --until read it, and give ISO 8601.
import { InvalidArgumentError } from "commander";
import { seconds } from "./arguments.ts";

const DATE = /^(\d{4})-(\d\d)-(\d\d)(?=$|[T ]\d)/i;
const DAYS_AGO = new Map([
  ["today", 0],
  ["yesterday", 1],
]);

/** With a TZ that names no zone, this process keeps UTC. */
export function ownTimeZone(): string {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return timeZone && timeZone !== "Etc/Unknown" ? timeZone : "UTC";
}

export const sinceTime = (text: string): string => moment(text.trim(), 0);

/** A day is included whole. */
export const untilTime = (text: string): string => moment(text.trim(), 1);

function moment(text: string, daysLater: number): string {
  const time = timeOf(text, daysLater);
  if (time.getFullYear() >= 1000) return time.toISOString();
  throw new InvalidArgumentError("Give a date such as 2030-01-31, a time such as 2030-01-31T09:30, today, or 7d.");
}

function timeOf(text: string, daysLater: number): Date {
  const now = new Date();
  const daysAgo = DAYS_AGO.get(text.toLowerCase());
  if (daysAgo !== undefined) return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo + daysLater);
  if (/^([\d.]+[smhd])+$/.test(text)) return new Date(now.getTime() - seconds(text) * 1000);

  const [date, year, month, day] = DATE.exec(text) ?? [];
  const midnight = (days: number) => new Date(Number(year), Number(month) - 1, Number(day) + days);
  // Date would take 31 February for a day in March.
  if (midnight(0).getMonth() !== Number(month) - 1) return new Date(NaN);
  return date === text ? midnight(daysLater) : new Date(text);
}
