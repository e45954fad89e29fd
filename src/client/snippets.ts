import type { Snippet } from "../protocol/requests/history.ts";

/** A snippet's text in order, cut where each match starts and ends. */
export function snippetPieces({ text, matches }: Snippet): { text: string; isMatch: boolean }[] {
  const cuts = [0, ...matches.flatMap(({ start, end }) => [start, end])];
  return cuts
    .map((cut, index) => ({ text: text.slice(cut, cuts[index + 1]), isMatch: index % 2 === 1 }))
    .filter((piece) => piece.text !== "");
}
