// Reads a transcript a line at a time, so that neither its size nor a bad line matters.
import { createReadStream } from "node:fs";
import { lineSplitter } from "../../agents/lines.ts";
import type { PastEvent, TranscriptReader } from "../../agents/own-cli.ts";
import { errnoOf, invalid } from "../../protocol/errors.ts";
import { fitsDepth, isJsonObject, textField } from "../../protocol/json.ts";
import { clip } from "../text.ts";
import type { Source } from "./sources.ts";

const MAX_KINDS_OF_PROBLEM = 20;

export interface Entry {
  event: PastEvent;
  /** From 1. */
  line: number;
  /** That of its record, or else the last one known. */
  atMs: number;
}

/** The lines that were left out, by what was wrong with them. */
export class Skipped {
  readonly #kinds = new Map<string, { first: number; count: number }>();

  add(what: string, line: number): void {
    const kind = this.#kinds.has(what) || this.#kinds.size < MAX_KINDS_OF_PROBLEM ? what : "another unknown record";
    const { first, count } = this.#kinds.get(kind) ?? { first: line, count: 0 };
    this.#kinds.set(kind, { first, count: count + 1 });
  }

  sentences(): string[] {
    return Array.from(this.#kinds, ([what, { first, count }]) =>
      count === 1 ? `Left out line ${first}: ${what}.` : `Left out ${count} lines, from line ${first} on: ${what}.`,
    );
  }
}

/** Yields only `notOwn` for a conversation that Hostler began. */
export async function* readTranscript(source: Source, skipped = new Skipped()): AsyncGenerator<Entry> {
  let line = 0;
  let atMs = Math.floor(source.modifiedMs);
  const reader = await source.transcripts.open(source.file);
  if (!reader) return yield { event: { type: "notOwn" }, line, atMs };
  for await (const lines of linesOf(source)) {
    for (const text of lines) {
      line++;
      const read = readLine(reader, text.trim());
      if (typeof read === "string") {
        skipped.add(read, line);
        continue;
      }
      // A clock that was wrong must not pin the session to the top of the list.
      if (read.atMs > 0) atMs = Math.min(read.atMs, Math.ceil(source.modifiedMs));
      for (const event of read.events) yield { event, line, atMs };
    }
  }
}

/** Gives what is wrong with the line, if it cannot be read. */
function readLine(reader: TranscriptReader, text: string): { events: PastEvent[]; atMs: number } | string {
  if (!text) return { events: [], atMs: NaN };
  let record: unknown;
  try {
    record = JSON.parse(text);
  } catch {
    return "cut off, or not JSON";
  }
  if (!isJsonObject(record) || !fitsDepth(record)) return "not a record";
  const events = reader(record);
  if (!events) return `an unknown record of type ${JSON.stringify(clip(textField(record, "type"), 60))}`;
  return { events, atMs: Date.parse(textField(record, "timestamp")) };
}

/** Stops at the size that the file had, since its CLI may still be writing. */
async function* linesOf({ file, size }: Source): AsyncGenerator<string[]> {
  if (size === 0) return;
  const split = lineSplitter();
  const pieces: AsyncIterable<string> = createReadStream(file, { encoding: "utf8", end: size - 1 });
  try {
    for await (const piece of pieces) yield split(piece);
  } catch (error) {
    throw invalid(`Cannot read ${file} (${errnoOf(error) ?? "a line is too long"}).`);
  }
  yield split("\n");
}
