// Writing a file, wholly or not at all. The path has had its links resolved.
import { type BigIntStats, constants, createReadStream } from "node:fs";
import { access, type FileHandle, open, rename, rm } from "node:fs/promises";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import type { WriteOptions } from "../../protocol/requests/resources.ts";
import { alreadyExists } from "./errors.ts";
import { etagOf, refuseIrregular, statIfThere } from "./read.ts";
import { staging } from "./staging.ts";

const PERMISSION_BITS = 0o7777;

/** The caller keeps two writes to one path from overlapping. */
export async function writeFile(path: string, data: Buffer, options: WriteOptions): Promise<void> {
  const { createOnly, mode = "truncate", position = 0, ifMatch } = options;
  const old = await statIfThere(path);
  if (old && createOnly) throw alreadyExists(path);
  if (old) refuseIrregular(path, old);
  refuseChanged(path, old, ifMatch);
  const size = Number(old?.size ?? 0);
  if (position > size) throw invalid(`The position ${position} is outside ${path}, which has ${size} bytes.`);
  if (!old) return create(path, data);
  if (mode === "append" && position === 0) return append(path, data);

  // A rename would replace even a file that is read-only.
  await access(path, constants.W_OK);
  const offset = mode === "append" ? size - position : position;
  await staging(path, async (staged) => {
    await withFile(staged, "wx", async (file) => {
      await inherit(file, old);
      if (offset > 0) await copyInto(file, path, { end: offset - 1 });
      await file.appendFile(data);
      if (mode !== "truncate") await copyInto(file, path, { start: offset });
      await file.datasync();
    });
    refuseChanged(path, await statIfThere(path), ifMatch);
    await rename(staged, path);
  });
}

function refuseChanged(path: string, stats: BigIntStats | undefined, etag: string | undefined): void {
  if (etag === undefined || (stats && etagOf(stats) === etag)) return;
  throw new ProtocolError(ErrorCode.conflict, `${path} has changed since that etag was given. Read it again.`);
}

function create(path: string, data: Buffer): Promise<void> {
  return withFile(path, "wx", (file) => appendOrUndo(file, data, () => rm(path)));
}

/** In place, since another program may be appending to it too. */
function append(path: string, data: Buffer): Promise<void> {
  const flags = constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  return withFile(path, flags, async (file) => {
    const { size } = await file.stat();
    await appendOrUndo(file, data, () => file.truncate(size));
  });
}

async function appendOrUndo(file: FileHandle, data: Buffer, undo: () => Promise<void>): Promise<void> {
  try {
    await file.appendFile(data);
  } catch (error) {
    await undo();
    throw error;
  }
}

async function inherit(file: FileHandle, { uid, gid, mode }: BigIntStats): Promise<void> {
  await file.chown(Number(uid), Number(gid)).catch(() => {
    // Only root can give a file away. Any editor that saves by renaming changes the owner likewise.
  });
  await file.chmod(Number(mode) & PERMISSION_BITS);
}

async function copyInto(file: FileHandle, source: string, range: { start?: number; end?: number }): Promise<void> {
  for await (const chunk of createReadStream(source, range)) await file.appendFile(chunk as Buffer);
}

async function withFile(
  path: string,
  flags: string | number,
  work: (file: FileHandle) => Promise<void>,
): Promise<void> {
  const file = await open(path, flags);
  try {
    await work(file);
  } finally {
    await file.close();
  }
}
