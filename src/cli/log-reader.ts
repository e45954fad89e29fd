// Reading the host's log from its files, which the host rotates by renaming them.
import { type FileHandle, open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { logFilesIn } from "../config/folders.ts";
import { errnoOf } from "../protocol/errors.ts";

const POLL_MS = 250;
const NEWLINE = 0x0a;

/** Where the last read ended. A file keeps its inode when it is renamed. */
interface Place {
  inode: bigint;
  offset: number;
}

interface OpenLog {
  handle: FileHandle;
  inode: bigint;
  size: number;
}

/** Yields all the lines that are there, oldest first, and then those that have been added, for as long as it is asked. */
export async function* readLog(folder: string): AsyncGenerator<string[]> {
  for (let place: Place | undefined; ; await sleep(POLL_MS)) {
    const logs = await openSince(folder, place);
    const lines: string[][] = [];
    for (const { handle, inode, size } of logs.toReversed()) {
      const start = inode === place?.inode && size >= place.offset ? place.offset : 0;
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(size - start), 0, size - start, start);
      await handle.close();
      const length = buffer.subarray(0, bytesRead).lastIndexOf(NEWLINE) + 1;
      lines.push(buffer.toString("utf8", 0, length).split("\n").filter(Boolean));
      place = { inode, offset: start + length };
    }
    yield lines.flat();
  }
}

/** Newest first, back to the file that was last read. A rotation meanwhile shows a file twice, and hides none. */
async function openSince(folder: string, place: Place | undefined): Promise<OpenLog[]> {
  const logs: OpenLog[] = [];
  for (const file of logFilesIn(folder)) {
    const handle = await open(file).catch((error: unknown) => {
      if (errnoOf(error) !== "ENOENT") throw error;
    });
    if (!handle) continue;
    const { ino: inode, size } = await handle.stat({ bigint: true });
    if (logs.some((log) => log.inode === inode)) await handle.close();
    else logs.push({ handle, inode, size: Number(size) });
    if (inode === place?.inode) break;
  }
  return logs;
}
