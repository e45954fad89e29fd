/** Cuts text to at most `length` characters, marking the cut, and never through a surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** The first line that says something, short enough for a list. */
export function headline(text: string, length = 80): string {
  return clip((/\S.*/.exec(text)?.[0] ?? "").trimEnd(), length);
}
