// Syntax colours, and the words that differ within a changed line.
import { diffWordsWithSpace } from "diff";
import { startTransition, useEffect, useState } from "react";
import {
  type ChangeData,
  computeNewLineNumber,
  computeOldLineNumber,
  type HunkData,
  type HunkTokens,
  isDelete,
  isInsert,
  pickRanges,
  type RangeTokenNode,
  type RenderToken,
  tokenize,
  type TokenNode,
} from "react-diff-view";
import { highlight } from "../../markdown/highlight.ts";
import { languageOfPath } from "../../markdown/languages.ts";
import { paired } from "./lines.ts";

/** Longer lines, as in minified code, would hold up the page. */
const LONGEST_LINE = 1000;
/** The library makes tokens for every line from the first on, shown or not. */
const MAX_LINE_NUMBER = 20_000;
/** A line in which more words differ has been rewritten, and marking them would only be noise. */
const MAX_WORD_EDITS = 24;

type LineNumberOf = (line: ChangeData) => number;

/** The tokens of the `hunks` that are shown of `lines`. Absent until they are worked out, and for too large a diff. */
export function useColours(lines: ChangeData[], hunks: HunkData[], path = ""): HunkTokens | undefined {
  const [done, setDone] = useState<{ lines: ChangeData[]; tokens: HunkTokens }>();
  useEffect(() => {
    if (hunks.some(({ changes }) => changes.some(isOutsized))) return undefined;
    let isWanted = true;
    void tokensOf(hunks, languageOfPath(path) ?? "").then(
      (tokens) => isWanted && startTransition(() => setDone({ lines, tokens })),
    );
    return () => void (isWanted = false);
  }, [lines, hunks, path]);
  return done?.lines === lines ? done.tokens : undefined;
}

export const renderToken: RenderToken = (token, renderDefault, index) => {
  if (token.type === "text") return renderDefault(token, index);
  return (
    <span key={index} className={token.type === "edit" ? "diff-code-edit" : undefined} style={{ color: token.color }}>
      {token.value ?? token.children?.map((child, place) => renderToken(child, renderDefault, place))}
    </span>
  );
};

const isOutsized = (line: ChangeData): boolean =>
  line.content.length > LONGEST_LINE ||
  Math.max(computeOldLineNumber(line), computeNewLineNumber(line)) > MAX_LINE_NUMBER;

async function tokensOf(hunks: HunkData[], language: string): Promise<HunkTokens> {
  const colours = await Promise.all([
    colouredRanges(hunks, computeOldLineNumber, language),
    colouredRanges(hunks, computeNewLineNumber, language),
  ]);
  const tokens = tokenize(hunks, { enhancers: [pickRanges(...colours), pickRanges(...editedRanges(hunks))] });
  return {
    old: ofShown(tokens.old, hunks, computeOldLineNumber),
    new: ofShown(tokens.new, hunks, computeNewLineNumber),
  };
}

/** A line that is unfolded later then has no tokens, and not empty ones, so it shows as plain text meanwhile. */
function ofShown(tokens: TokenNode[][], hunks: HunkData[], numberOf: LineNumberOf): TokenNode[][] {
  const kept: TokenNode[][] = [];
  for (const number of hunks.flatMap(({ changes }) => changes.map(numberOf))) {
    const line = tokens[number - 1];
    if (line) kept[number - 1] = line;
  }
  return kept;
}

/** Gives each of a line's pieces its place in the line. */
function placed<Piece extends { text: string }>(pieces: Piece[], lineNumber: number) {
  let end = 0;
  return pieces.map(({ text: { length }, ...piece }) => {
    end += length;
    return { ...piece, lineNumber, start: end - length, length };
  });
}

async function colouredRanges(hunks: HunkData[], numberOf: LineNumberOf, language: string): Promise<RangeTokenNode[]> {
  const byHunk = hunks.map(async ({ changes }) => {
    const lines = changes.filter((line) => numberOf(line) > 0);
    const tokens = await highlight(lines.map(({ content }) => content).join("\n"), language);
    return lines.flatMap((line, place) => placed(tokens[place] ?? [], numberOf(line)));
  });
  return (await Promise.all(byHunk)).flat().flatMap((range) => (range.color ? [{ ...range, type: "colour" }] : []));
}

function editedRanges(hunks: HunkData[]): [removed: RangeTokenNode[], added: RangeTokenNode[]] {
  const ranges: [RangeTokenNode[], RangeTokenNode[]] = [[], []];
  for (const { changes } of hunks.map(paired)) {
    changes.forEach((line, place) => {
      const next = changes[place + 1];
      if (!isDelete(line) || !next || !isInsert(next)) return;
      const parts = diffWordsWithSpace(line.content, next.content, { maxEditLength: MAX_WORD_EDITS }) ?? [];
      const kept = parts.reduce(
        (sum, { value, added, removed }) => sum + (added || removed ? 0 : value.trim().length),
        0,
      );
      if (kept < Math.min(line.content.trim().length, next.content.trim().length) / 2) return;
      const pieces = parts.map(({ value, added, removed }) => ({ type: "edit", text: value, added, removed }));
      ranges[0].push(
        ...placed(
          pieces.filter(({ added }) => !added),
          line.lineNumber,
        ).filter(({ removed }) => removed),
      );
      ranges[1].push(
        ...placed(
          pieces.filter(({ removed }) => !removed),
          next.lineNumber,
        ).filter(({ added }) => added),
      );
    });
  }
  return ranges;
}
