// The little that the host knows of SQLite's pages, from https://sqlite.org/fileformat2.html.
import { closeSync, fdatasync, fstatSync, openSync, read, readSync, writeSync } from "node:fs";
import { promisify } from "node:util";
import { MEGABYTE } from "../protocol/sizes.ts";
import { FILE_HEADER_BYTES, pageBytesIn } from "./file-header.ts";

/** By the first byte of a b-tree page: interior and leaf, of an index and of a table. */
const HEADER_BYTES: Record<number, number> = { 2: 12, 5: 12, 10: 8, 13: 8 };
/** The page here holds nothing, and Windows lets nobody read it. */
const LOCK_PAGE_OFFSET = 1024 * MEGABYTE;
const AUTO_VACUUM_OFFSET = 52;
const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const ZEROS = Buffer.alloc(65_536);

/**
 * A b-tree page has a gap between its list of rows and the rows themselves. When SQLite shares rows out afresh among
 * pages, it leaves their old bytes there, whatever `secure_delete` says. It never reads a gap, so one can be zeroed in
 * place, and a write that is cut short does no harm.
 */
export class PageFile {
  readonly #descriptor: number;
  readonly #pageBytes: number;

  constructor(descriptor: number) {
    this.#descriptor = descriptor;
    const header = readAt(descriptor, 0, FILE_HEADER_BYTES);
    // Its map pages cannot be told from those of a b-tree.
    if (header.readUInt32BE(AUTO_VACUUM_OFFSET) !== 0) {
      throw new Error('auto_vacuum is on. With the host stopped, run "PRAGMA auto_vacuum = NONE; VACUUM" in sqlite3.');
    }
    this.#pageBytes = pageBytesIn(header);
  }

  /** For each megabyte in turn, the numbers of the pages that have something in their gaps. */
  async *untidyPages(): AsyncGenerator<number[]> {
    const [buffer, pageBytes, count] = [Buffer.alloc(MEGABYTE), this.#pageBytes, this.#pageCount()];
    for (let from = 0; from < count * pageBytes; from += MEGABYTE) {
      const skipped = from === LOCK_PAGE_OFFSET ? pageBytes : 0;
      const { bytesRead } = await promisify(read)(this.#descriptor, buffer, 0, MEGABYTE - skipped, from + skipped);
      const numbers: number[] = [];
      for (let at = 0; at + pageBytes <= bytesRead; at += pageBytes) {
        if (untidyGap(buffer.subarray(at, at + pageBytes), count)) numbers.push((from + skipped + at) / pageBytes + 1);
      }
      yield numbers;
    }
  }

  /** Nothing else may be writing to the file. */
  zeroGaps(numbers: Iterable<number>): void {
    const count = this.#pageCount();
    for (const number of numbers) {
      const position = (number - 1) * this.#pageBytes;
      const gap = untidyGap(readAt(this.#descriptor, position, this.#pageBytes), count);
      if (gap) writeSync(this.#descriptor, ZEROS, 0, gap.end - gap.start, position + gap.start);
    }
  }

  /** The numbers of the pages that a checkpoint of this log would write. */
  pagesIn(wal: string): Set<number> {
    const numbers = new Set<number>();
    const descriptor = openSync(wal, "r");
    try {
      const { size } = fstatSync(descriptor);
      for (let at = WAL_HEADER_BYTES; at < size; at += FRAME_HEADER_BYTES + this.#pageBytes) {
        numbers.add(readAt(descriptor, at, 4).readUInt32BE());
      }
    } finally {
      closeSync(descriptor);
    }
    numbers.delete(0);
    return numbers;
  }

  async sync(): Promise<void> {
    await promisify(fdatasync)(this.#descriptor);
  }

  #pageCount(): number {
    return fstatSync(this.#descriptor).size / this.#pageBytes;
  }
}

function untidyGap(page: Buffer, pageCount: number): { start: number; end: number } | undefined {
  const headerBytes = HEADER_BYTES[page.readUInt8()];
  // Every other kind of page begins with a page number.
  if (!headerBytes || page.readUInt32BE() <= pageCount) return undefined;
  const [start, end] = [headerBytes + 2 * page.readUInt16BE(3), page.readUInt16BE(5)];
  if (start >= end || end > page.length || ZEROS.compare(page, start, end, 0, end - start) === 0) return undefined;
  // A row in the gap means that the page is damaged, and it is left as it is.
  for (let pointer = headerBytes; pointer < start; pointer += 2) if (page.readUInt16BE(pointer) < end) return undefined;
  return { start, end };
}

function readAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(descriptor, bytes, 0, length, position);
  return bytes;
}
