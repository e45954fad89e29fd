// All printing. Text from an agent or a host passes `harmless` or `oneLine`, so that it cannot drive the terminal.
import { styleText } from "node:util";
import { harmless, harmlessJson, oneLine } from "../client/harmless.ts";

export function shorten(text: string, maxLength: number): string {
  const characters = Array.from(text);
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join("")}…` : text;
}

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** A standard stream, or something that draws on one. */
export interface Output {
  readonly isTTY: boolean;
  hasColors(): boolean;
  write(text: string): unknown;
}

export function paint(stream: Output, style: Style, text: string): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** A line of the command's result. */
export const print = (line: string): void => void process.stdout.write(`${harmless(line)}\n`);

/** A line for the person, kept out of the result. */
export function note(line: string, style?: Style): void {
  const text = harmless(line);
  process.stderr.write(`${style ? paint(process.stderr, style, text) : text}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${harmlessJson(value, 2)}\n`);
}

/** What a command did: `value` with `--json`, and otherwise `lines`. */
export function printResult({ json }: { json?: boolean }, value: unknown, ...lines: string[]): void {
  if (json) printJson(value);
  else lines.forEach(print);
}

/** Pads every column but the last. */
export function alignColumns(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export function printTable(header: string[], rows: string[][]): void {
  const [first = "", ...rest] = alignColumns([header, ...rows.map((row) => row.map(oneLine))]);
  process.stdout.write(`${[paint(process.stdout, "bold", first), ...rest].join("\n")}\n`);
}
