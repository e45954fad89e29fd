// Syntax colours, and the words that differ within a changed line.
import { startTransition, useEffect, useState } from "react";
import {
  computeNewLineNumber,
  computeOldLineNumber,
  type ChangeData,
  type HunkData,
  type HunkTokens,
  markEdits,
  pickRanges,
  type RenderToken,
  tokenize,
} from "react-diff-view";
import { highlight } from "../../markdown/highlight.ts";
import { languageOfPath } from "../../markdown/languages.ts";
import { hunkOf, paired } from "./lines.ts";

/** Comparing the words of longer lines, as in minified code, would hold up the page. */
const LONGEST_LINE = 1000;
const MAX_LINE_NUMBER = 20_000;

/** Absent until they are worked out, and for a diff that is too large. */
export function useColours(hunks: HunkData[], path = ""): HunkTokens | undefined {
  const [done, setDone] = useState<{ hunks: HunkData[]; tokens: HunkTokens }>();
  useEffect(() => {
    if (hunks.some(({ changes }) => changes.some(isOutsized))) return;
    let isWanted = true;
    const language = languageOfPath(path) ?? "";
    const sides = [computeOldLineNumber, computeNewLineNumber].map((numberOf) =>
      colouredRanges(hunks, numberOf, language),
    );
    void Promise.all(sides).then(([old = [], current = []]) => {
      if (!isWanted) return;
      const enhancers = [pickRanges(old, current), markEdits(replacements(hunks), { type: "line" })];
      startTransition(() => setDone({ hunks, tokens: tokenize(hunks, { enhancers }) }));
    });
    return () => void (isWanted = false);
  }, [hunks, path]);
  return done?.hunks === hunks ? done.tokens : undefined;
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

/** Each removed line with the one that replaces it. */
function replacements(hunks: HunkData[]): HunkData[] {
  return hunks.flatMap((hunk) =>
    paired(hunk).changes.flatMap((line, place, all) => {
      const next = all[place + 1];
      return line.type === "delete" && next?.type === "insert" ? [hunkOf([line, next])] : [];
    }),
  );
}

async function colouredRanges(hunks: HunkData[], numberOf: (line: ChangeData) => number, language: string) {
  const byHunk = hunks.map(async ({ changes }) => {
    const lines = changes.filter((line) => numberOf(line) > 0);
    const tokens = await highlight(lines.map(({ content }) => content).join("\n"), language);
    return lines.flatMap((line, place) => {
      let end = 0;
      return (tokens[place] ?? []).flatMap(({ text: { length }, color }) => {
        end += length;
        return color ? [{ type: "colour", color, lineNumber: numberOf(line), start: end - length, length }] : [];
      });
    });
  });
  return (await Promise.all(byHunk)).flat();
}
