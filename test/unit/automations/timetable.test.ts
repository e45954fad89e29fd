import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nextTime, previewSchedule } from "../../../src/automations/schedules/cron.ts";
import { nextDueMs, takeDue } from "../../../src/automations/schedules/timetable.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const START = Date.UTC(2030, 0, 7);

describe("cron", () => {
  test.each([
    ["30 9 * * MON-FRI", "Asia/Kolkata", "2030-01-07T04:00"],
    [" 0\t0  1,15 * * ", "UTC", "2030-01-15T00:00"],
    ["0 0 15 * wed", "UTC", "2030-01-09T00:00"],
    ["0 0 * * 7", "UTC", "2030-01-13T00:00"],
    ["10-50/20 1 * * *", "UTC", "2030-01-07T01:10"],
    ["0 0 29 feb *", "UTC", "2032-02-29T00:00"],
  ])("%j in %s is first due at %s", (expression, timeZone, first) => {
    expect(previewSchedule({ expression, timeZone }, START)[0]).toBe(`${first}:00.000Z`);
  });

  test.each([
    "",
    "* * * *",
    "0 * * * * *",
    "@daily",
    "0 0 L * *",
    "0 0 * * 1#2",
    "? * * * *",
    "60 * * * *",
    "*/0 * * * *",
    "5-1 * * * *",
    "0 0 * * abc",
    "2030-01-01T00:00",
  ])("%j is refused", (expression) =>
    expect(() => previewSchedule({ expression, timeZone: "UTC" }, START)).toThrow(/is not a cron expression/),
  );

  test("a day that never comes and an unknown zone are refused", () => {
    expect(() => previewSchedule({ expression: "0 0 30 2 *", timeZone: "UTC" }, START)).toThrow(/never comes/);
    expect(() => previewSchedule({ expression: "0 0 * * *", timeZone: "Mars/Olympus" }, START)).toThrow(/time zone/);
  });

  const changes = fc.constantFrom(
    ["America/New_York", "2030-03-10"],
    ["America/New_York", "2030-11-03"],
    ["Europe/Berlin", "2030-03-31"],
    ["Europe/Berlin", "2030-10-27"],
    ["Australia/Lord_Howe", "2030-04-07"],
    ["Australia/Lord_Howe", "2030-10-06"],
    ["America/Santiago", "2030-04-07"],
    ["America/Santiago", "2030-09-08"],
  );

  test("a daily time comes once on each day around a change of the clocks, whenever it is asked", () => {
    const time = fc.tuple(fc.constantFrom(0, 15, 30, 45, 59), fc.constantFrom(0, 1, 2, 3, 23));
    fc.assert(
      fc.property(changes, time, fc.nat(2 * HOUR), ([timeZone, day], [minute, hour], lateMs) => {
        const schedule = { expression: `${minute} ${hour} * * *`, timeZone };
        const times = [nextTime(schedule, Date.parse(day) - 2 * DAY)!];
        while (times.length < 5) times.push(nextTime(schedule, times.at(-1)! + lateMs)!);

        const days = times.map((ms) => Date.parse(new Date(ms).toLocaleDateString("sv", { timeZone })));
        expect(days.slice(1).map((ms, index) => ms - days[index]!)).toEqual([DAY, DAY, DAY, DAY]);
      }),
      { seed: 7, numRuns: 150 },
    );
  });

  test("every quarter of an hour stays just that through a change of the clocks", () => {
    fc.assert(
      fc.property(changes, fc.integer({ min: -12 * 60, max: 8 * 60 }), ([timeZone, day], minutes) => {
        const ms = Date.parse(day) + minutes * MINUTE;
        const quarter = 15 * MINUTE;
        expect(nextTime({ expression: "*/15 * * * *", timeZone }, ms)).toBe(ms - (ms % quarter) + quarter);
      }),
      { seed: 7, numRuns: 400 },
    );
  });
});

test("however the clock moves, no time is taken twice, and one that is reached on time is taken", () => {
  const step = fc.oneof(
    { arbitrary: fc.constant(HOUR), weight: 4 },
    fc.integer({ min: -30, max: 30 }).map((halves) => halves * 30 * MINUTE),
  );
  fc.assert(
    fc.property(
      fc.array(step, { maxLength: 19, size: "max" }),
      fc.constantFrom("skip", "runOnce"),
      (steps, misfirePolicy) => {
        const triggers = [
          { id: "t", kind: "schedule", schedule: { expression: "0 * * * *", timeZone: "UTC" }, misfirePolicy },
        ];
        const taken = new Set<number>();
        let cursor = { sinceMs: START, plannedMs: START, done: [] };
        let nowMs = START;
        for (const stepMs of steps) {
          const beforeMs = nowMs;
          nowMs += stepMs;
          const hours = Array.from({ length: 15 }, (_, index) => (Math.floor(beforeMs / HOUR) + 1 + index) * HOUR);
          const open = hours.filter((ms) => ms <= nowMs && ms > START && !taken.has(ms));
          const expected = open.includes(nowMs) ? nowMs : misfirePolicy === "runOnce" ? open[0] : undefined;

          const due = takeDue(triggers, cursor, nowMs);
          cursor = due?.cursor ?? { ...cursor, plannedMs: nowMs };

          expect(due && !due.isSkipped ? Date.parse(due.origin.scheduledFor) : undefined).toBe(expected);
          if (expected) expect(due!.origin.catchUp).toBe(expected === nowMs ? undefined : true);
          if (expected) taken.add(expected);
          expect(nextDueMs(triggers, cursor)).toBeGreaterThan(nowMs);
        }
      },
    ),
    { seed: 7, numRuns: 100 },
  );
});
