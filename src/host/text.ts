/** At most `length` characters from `start` on. It never ends in the middle of a surrogate pair. */
export function sliceWhole(text: string, start: number, length: number): string {
  const slice = text.slice(start, start + length);
  return start + length >= text.length ? slice : slice.replace(/[\uD800-\uDBFF]$/, "");
}

/** Cuts text to at most `length` characters, marking the cut. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${sliceWhole(text, 0, Math.max(0, length - 1))}…`;
}

/** The first line that says something, short enough for a list. */
export function headline(text: string, length = 80): string {
  return clip((/\S.*/.exec(text)?.[0] ?? "").trimEnd(), length);
}
