// Days of this browser's zone, spelt as a date field spells them: 2030-01-31.
export const startOf = (day: string): Date => new Date(`${day}T00:00`);

export const dayOf = (date: Date): string =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

export const today = (): string => dayOf(new Date());

export function addDays(day: string, count: number): string {
  const date = startOf(day);
  date.setDate(date.getDate() + count);
  return dayOf(date);
}

export const isDay = (text: string): boolean => /^[12]\d{3}-\d\d-\d\d$/.test(text) && !Number.isNaN(+startOf(text));

export const formatDay = (day: string, year?: "numeric"): string =>
  startOf(day).toLocaleDateString([], { year, day: "numeric", month: "short" });
