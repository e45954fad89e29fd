// Times and days, in this browser's language and zone.
export const TIME_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The year is left out while it is this one. */
export function formatTime(time: string): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString([], {
    year,
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
  });
}
