import { createReadStream } from "node:fs";
import { setImmediate as nextTick } from "node:timers/promises";
import { lineSplitter } from "../../agents/lines.ts";
import { invalid, messageOf } from "../../protocol/errors.ts";
import { MEGABYTE } from "../../protocol/sizes.ts";
import { isCompressed } from "./sources.ts";

/** Each piece is unpacked on the event loop, and may grow to 8 MB. */
const COMPRESSED_PIECE_BYTES = 256;
/** Of a longer line only the end is given, which is no record. */
const MAX_LINE_BYTES = 64 * MEGABYTE;

/** The lines in the first `maxBytes` of a file's content, as many at a time as one read gives. */
export async function* linesOf(file: string, maxBytes: number): AsyncGenerator<string[]> {
  let split = lineSplitter();
  let lineBytes = 0;
  const decoder = new TextDecoder();
  const pieces: AsyncIterable<Uint8Array> = isCompressed(file) ? unpack(file) : createReadStream(file);
  let left = maxBytes;
  try {
    for await (const piece of pieces) {
      if (lineBytes > MAX_LINE_BYTES) [split, lineBytes] = [lineSplitter(), 0];
      const lines = split(decoder.decode(piece.subarray(0, left), { stream: true }));
      lineBytes = (lines.length > 0 ? 0 : lineBytes) + piece.length;
      yield lines;
      left -= piece.length;
      if (left <= 0) break;
    }
  } catch (error) {
    throw invalid(`Cannot read ${file} (${messageOf(error)}).`);
  }
  yield split("\n");
}

async function* unpack(file: string): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import("fzstd");
  const unpacked: Uint8Array[] = [];
  const stream = new Decompress((piece) => unpacked.push(piece));
  const reads: AsyncIterable<Uint8Array> = createReadStream(file);
  for await (const read of reads) {
    for (let at = 0; at < read.length; at += COMPRESSED_PIECE_BYTES) {
      stream.push(read.subarray(at, at + COMPRESSED_PIECE_BYTES));
      for (const piece of unpacked.splice(0)) yield await nextTick(piece);
    }
  }
  stream.push(new Uint8Array(), true);
  yield* unpacked;
}
