// Parsers for option values. Commander names the option in front of what they throw.
import { InvalidArgumentError } from "commander";
import type { ChangeScope } from "../client/index.ts";
import { withHome } from "../config/home.ts";

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const SUFFIX_FACTORS: Record<string, number> = { k: 1e3, m: 1e6 };

function checked(value: number, isValid: boolean, expected: string): number {
  if (!isValid) throw new InvalidArgumentError(`Give ${expected}.`);
  return value;
}

export const wholeNumber =
  (min: number, max = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = Number(text);
    const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `${min} to ${max}`;
    return checked(value, /^\d+$/.test(text) && value >= min && value <= max, `a whole number, ${range}`);
  };

export function tokenCount(text: string): number {
  const [, digits, suffix = ""] = /^(\d+(?:\.\d+)?)([km])?$/i.exec(text) ?? [];
  const value = Math.round(Number(digits) * (SUFFIX_FACTORS[suffix.toLowerCase()] ?? 1));
  return checked(value, Number.isSafeInteger(value) && value > 0, "a count such as 50000, 200k or 1.5M");
}

export function dollars(text: string): number {
  const value = Number(/^\$?(\d*\.?\d+)$/.exec(text)?.[1]);
  return checked(value, Number.isFinite(value) && value > 0, "US dollars above zero, such as 2.50");
}

export function seconds(text: string): number {
  const spans = /^(\d+(\.\d+)?[smhd])*(\d+(\.\d+)?)?$/.test(text) ? [...text.matchAll(/([\d.]+)([smhd]?)/g)] : [];
  // In "1h30" the last unit would be a guess.
  const isClear = spans.length === 1 || spans.every(([, , unit]) => unit);
  const value = spans.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_SECONDS[unit] ?? 1), 0);
  return checked(value, isClear && Number.isFinite(value) && value > 0, "seconds, or a time such as 90s, 20m or 1h30m");
}

/** A day lasts to its end. It stays a local time, unless it has an offset, until the schedule's zone is known. */
export function lastMoment(text: string): string {
  const [, day, time = "23:59:59"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(text) ?? [];
  const moment = `${day}T${time}`;
  // The parser would take 30 February for a day in March.
  if (Date.parse(moment) && new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`)) return moment;
  throw new InvalidArgumentError('Give a day or time, such as 2030-06-30 or "2030-06-30 18:00".');
}

export function turnScope(text: string): ChangeScope {
  const [first, second, ...more] = text.split("..");
  if (!first || second === "" || more.length > 0) {
    throw new InvalidArgumentError("Give a turn such as 3, last or 1..3.");
  }
  return second
    ? { kind: "compare-turns", originalTurnId: first, modifiedTurnId: second }
    : { kind: "turn", turnId: first };
}

export function nonEmpty(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError("It must not be empty.");
  return text;
}

export const filePath = (text: string): string => withHome(nonEmpty(text));

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, nonEmpty(text)];
