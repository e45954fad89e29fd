// The cron expressions that the form offers without showing cron: one time of day, on a set of weekdays.
export const DAY_SETS: Record<string, string> = {
  "*": "Every day",
  "MON-FRI": "Every weekday",
  MON: "Every Monday",
  TUE: "Every Tuesday",
  WED: "Every Wednesday",
  THU: "Every Thursday",
  FRI: "Every Friday",
  SAT: "Every Saturday",
  SUN: "Every Sunday",
};

export interface Rhythm {
  days: string;
  /** As a time field spells it: 07:30. */
  time: string;
}

export const USUAL_RHYTHM: Rhythm = { days: "MON-FRI", time: "09:00" };

export function rhythmOf(expression: string): Rhythm | undefined {
  const [, minute, hour, days = ""] = /^(\d\d?) (\d\d?) \* \* (\S+)$/.exec(expression) ?? [];
  if (!minute || !hour || !Object.hasOwn(DAY_SETS, days)) return undefined;
  return { days, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` };
}

export function cronOf({ days, time }: Rhythm): string {
  const [hour = 0, minute = 0] = time.split(":").map(Number);
  return `${minute} ${hour} * * ${days}`;
}
