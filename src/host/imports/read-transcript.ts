// Reads a transcript a line at a time, so that neither its size nor a bad line matters.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PastEvent, TranscriptBase } from "../../agents/own-cli.ts";
import { fitsDepth, isJsonObject, textField } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/state.ts";
import { clip } from "../text.ts";
import { isCompressed, type Source, transcriptFiles } from "./sources.ts";
import { linesOf } from "./transcript-lines.ts";

const MAX_KINDS_OF_PROBLEM = 20;

export interface Entry {
  event: PastEvent;
  /** From 1. All that the file takes over from others counts as its first line. */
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

export async function* readTranscript(source: Source, skipped = new Skipped()): AsyncGenerator<Entry> {
  let atMs = Math.floor(source.modifiedMs);
  const reader = await source.transcripts.open(source.file);
  // No further than the size that the file had, since its CLI may still be writing.
  const bytes = isCompressed(source.file) ? Infinity : source.size;
  for await (const { record, file, line } of recordsOf(source, source.file, bytes, [source.file])) {
    const isOwn = file === source.file;
    const events = typeof record === "string" ? undefined : reader(record);
    if (!events) {
      skipped.add(isOwn ? problemWith(record) : `${problemWith(record)}, in ${file}`, line);
      continue;
    }
    // A clock that was wrong must not pin the session to the top of the list.
    const recordedMs = Date.parse(textField(record, "timestamp"));
    if (recordedMs > 0) atMs = Math.min(recordedMs, Math.ceil(source.modifiedMs));
    for (const event of events) yield { event, line: isOwn ? line : 1, atMs };
  }
}

interface Line {
  /** Or else what is wrong with the line. */
  record: JsonObject | string;
  file: string;
  line: number;
}

/** What a file takes over from another comes after its first record. `chain` ends with the file, so that none recurs. */
async function* recordsOf(source: Source, file: string, bytes: number, chain: string[]): AsyncGenerator<Line> {
  let line = 0;
  for await (const texts of linesOf(file, bytes)) {
    for (const text of texts) {
      line++;
      if (!text.trim()) continue;
      const record = parseLine(text.trim());
      yield { record, file, line };
      const base = line === 1 && typeof record !== "string" && source.transcripts.baseOf?.(record);
      if (!base) continue;
      const earlier = await findBase(source, file, base);
      if (earlier && !chain.includes(earlier)) yield* recordsOf(source, earlier, base.bytes, [...chain, earlier]);
      else yield { record: "the earlier turns, whose file is gone", file, line };
    }
  }
}

async function findBase(source: Source, file: string, base: TranscriptBase): Promise<string | undefined> {
  if ("name" in base) return [join(dirname(file), base.name)].find((path) => existsSync(path));
  const files = source.files ?? (await transcriptFiles(source.transcripts));
  return files.find(({ sequel, handle }) => (sequel ?? handle) === base.id)?.file;
}

function parseLine(text: string): Line["record"] {
  try {
    const record: unknown = JSON.parse(text);
    return isJsonObject(record) && fitsDepth(record) ? record : "not a record";
  } catch {
    return "cut off, or not JSON";
  }
}

function problemWith(record: Line["record"]): string {
  if (typeof record === "string") return record;
  return `an unknown record of type ${JSON.stringify(clip(textField(record, "type"), 60))}`;
}
