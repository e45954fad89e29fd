// A comment remembers its line and that line's neighbours, so that it can follow them when the file changes.
import type { CommentedLine } from "hostler/client";

const KEPT_LENGTH = 200;

type Lines = { content: string }[];

/** Indenting a line anew does not make it another. */
const textAt = (lines: Lines, place: number): string => lines[place]?.content.trim().slice(0, KEPT_LENGTH) ?? "";

export const anchorAt = (lines: Lines, place: number): CommentedLine => ({
  before: textAt(lines, place - 1),
  text: textAt(lines, place),
  after: textAt(lines, place + 1),
});

/** Where the line that `wasAt` a place is now, or else what has replaced it. Absent if nothing around it is left. */
export function findAnchor(lines: Lines, { before, text, after }: CommentedLine, wasAt: number): number | undefined {
  // A blank line is like too many others to count for much.
  const match = (place: number, wanted: string, weight: number) =>
    textAt(lines, place) === wanted ? (wanted ? weight : 0.25) : 0;
  let best = { place: -1, likeness: 0 };
  for (let place = 0; place < lines.length; place++) {
    const likeness = match(place - 1, before, 1) + match(place, text, 2.5) + match(place + 1, after, 1);
    const isNearer = Math.abs(place - wasAt) < Math.abs(best.place - wasAt);
    if (likeness > best.likeness || (likeness === best.likeness && isNearer)) best = { place, likeness };
  }
  if (best.likeness >= 1) return best.place;
  return !text && wasAt < lines.length ? wasAt : undefined;
}

export const hasChanged = (lines: Lines, place: number | undefined, { text }: CommentedLine): boolean =>
  place === undefined || textAt(lines, place) !== text;
