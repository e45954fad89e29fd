import type { Readable } from "node:stream";

/**
 * Gives a function that takes text in pieces and returns the lines that each completes. Newer versions of
 * `node:readline` also break at U+2028, which JSON may hold unescaped.
 */
export function lineSplitter(): (piece: string) => string[] {
  let partial = "";
  return (piece) => {
    const lines = piece.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    return lines;
  };
}

export function readLines(stream: Readable, onLine: (line: string) => void): void {
  const split = lineSplitter();
  stream.setEncoding("utf8").on("data", (piece: string) => split(piece).forEach(onLine));
}
