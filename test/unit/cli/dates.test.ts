import { expect, onTestFinished, test, vi } from "vitest";
import { sinceTime, untilTime } from "../../../src/cli/dates.ts";

test("a day is the local one, and --until includes it whole", () => {
  vi.useFakeTimers({ now: new Date(2030, 2, 10, 12) });
  onTestFinished(() => void vi.useRealTimers());
  const local = (...fields: number[]) => new Date(2030, ...fields).toISOString();

  expect([sinceTime("2030-01-31"), untilTime("2030-01-31")]).toEqual([local(0, 31), local(1, 1)]);
  expect([sinceTime("Yesterday"), untilTime("today")]).toEqual([local(2, 9), local(2, 11)]);
  expect([sinceTime("90m"), untilTime("2030-01-31 09:30")]).toEqual([local(2, 10, 10, 30), local(0, 31, 9, 30)]);
  expect(sinceTime("2030-01-31T09:30+02:00")).toBe("2030-01-31T07:30:00.000Z");
});

test.each(["2030-02-31", "2030-13-01", "31/01/2030", "7", "last week", "2030-01-31T25:00", "9999999d"])(
  "%s is refused",
  (text) => expect(() => sinceTime(text)).toThrow("Give a date"),
);
