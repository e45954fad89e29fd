import { createReadStream } from "node:fs";
import { lineSplitter } from "../../agents/lines.ts";
import { invalid, messageOf } from "../../protocol/errors.ts";
import { isCompressed } from "./sources.ts";

/** Each piece is unpacked on the event loop, and may grow a hundredfold. */
const COMPRESSED_PIECE_BYTES = 8192;

/** The lines in the first `maxBytes` of a file's content, as many at a time as one read gives. */
export async function* linesOf(file: string, maxBytes: number): AsyncGenerator<string[]> {
  const split = lineSplitter();
  const decoder = new TextDecoder();
  const pieces: AsyncIterable<Uint8Array> = isCompressed(file) ? unpack(file) : createReadStream(file);
  let left = maxBytes;
  try {
    for await (const piece of pieces) {
      yield split(decoder.decode(piece.subarray(0, left), { stream: true }));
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
  const pieces: AsyncIterable<Uint8Array> = createReadStream(file, { highWaterMark: COMPRESSED_PIECE_BYTES });
  for await (const piece of pieces) {
    stream.push(piece);
    yield* unpacked.splice(0);
  }
  stream.push(new Uint8Array(), true);
  yield* unpacked;
}
