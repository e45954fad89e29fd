// From two texts to the lines of a diff, and from those to the stretches that are shown.
import { diffArrays } from "diff";
import { type ChangeData, type HunkData, isDelete, isInsert, isNormal } from "react-diff-view";

const CONTEXT_LINES = 3;
/** After this long, the file counts as rewritten. */
const PATIENCE_MS = 300;

/** Lines that are left out, by their places among all of the diff's. */
export interface Gap {
  from: number;
  to: number;
}

export type Stretch = { hunk: HunkData } | { gap: Gap };

/** Each keeps its ending, so that a change to that alone is a change. */
const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Every line of both texts, the unchanged ones too. */
export function compareTexts(before: string, after: string): ChangeData[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(oldLines, newLines, { timeout: PATIENCE_MS }) ?? [
    { value: oldLines, removed: true, added: false },
    { value: newLines, removed: false, added: true },
  ];
  let [oldLineNumber, newLineNumber] = [1, 1];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((line): ChangeData => {
      const content = line.replace(/\r?\n$/, "");
      if (added) return { type: "insert", isInsert: true, content, lineNumber: newLineNumber++ };
      if (removed) return { type: "delete", isDelete: true, content, lineNumber: oldLineNumber++ };
      return {
        type: "normal",
        isNormal: true,
        content,
        oldLineNumber: oldLineNumber++,
        newLineNumber: newLineNumber++,
      };
    }),
  );
}

/** Shows the lines around each change and each line that `isPinned`, up to `maxLines`. `hidden` are those beyond. */
export function arrange(
  lines: ChangeData[],
  isPinned: (line: ChangeData, place: number) => boolean,
  maxLines: number,
): { stretches: Stretch[]; hidden: number } {
  const wanted = new Uint8Array(lines.length);
  lines.forEach((line, place) => {
    if (isNormal(line) && !isPinned(line, place)) return;
    wanted.fill(1, Math.max(0, place - CONTEXT_LINES), place + CONTEXT_LINES + 1);
  });
  const stretches: Stretch[] = [];
  let [from, room] = [0, maxLines];
  while (from < lines.length && room > 0) {
    const turn = wanted.indexOf(wanted[from] ? 0 : 1, from);
    const to = Math.min(turn < 0 ? lines.length : turn, wanted[from] ? from + room : Infinity);
    stretches.push(wanted[from] ? { hunk: hunkOf(lines.slice(from, to)) } : { gap: { from, to } });
    if (wanted[from]) room -= to - from;
    from = to;
  }
  return { stretches, hidden: wanted.subarray(from).reduce((sum, isWanted) => sum + isWanted, 0) };
}

/** Nothing that is drawn reads a hunk's header or range. */
export const hunkOf = (changes: ChangeData[]): HunkData => ({
  content: "",
  oldStart: 0,
  oldLines: 0,
  newStart: 0,
  newLines: 0,
  changes,
});

/** Puts each removed line right before the one that replaces it, so that the two share a row. */
export function paired(hunk: HunkData): HunkData {
  const changes: ChangeData[] = [];
  const removed: ChangeData[] = [];
  for (const line of hunk.changes) {
    if (isDelete(line)) removed.push(line);
    else changes.push(...removed.splice(0, isInsert(line) ? 1 : removed.length), line);
  }
  return hunkOf([...changes, ...removed]);
}
