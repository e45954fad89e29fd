// What a database file says of itself. It is read without SQLite, which writes beside a database even to read it.
import { readSync, statSync } from "node:fs";
import { keptDescriptor } from "./descriptors.ts";
import { StorageError } from "./faults.ts";

export const FILE_HEADER_BYTES = 100;
const USER_VERSION_OFFSET = 60;
const PAGE_SIZES = [512, 1024, 2048, 4096, 8192, 16_384, 32_768, 65_536];

const sizeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.size;

/** Throws on a file that SQLite would take for a new database, or would fill from its log. */
export function versionInHeader(file: string): number {
  const size = sizeOf(file);
  if (size === 0 && sizeOf(`${file}-wal`)) throw new StorageError("damaged", file, "it is empty, but its log is not");
  if (!size) return 0;
  const header = Buffer.alloc(FILE_HEADER_BYTES);
  readSync(keptDescriptor(file, "r"), header, { position: 0 });
  if (!isReadable(header)) throw new StorageError("damaged", file, "file is not a database");
  return header.readInt32BE(USER_VERSION_OFFSET);
}

/** SQLite's own test: the name, the size of a page, the version needed to read it, and three fixed bytes. */
function isReadable(header: Buffer): boolean {
  return (
    header.toString("latin1", 0, 16) === "SQLite format 3\0" &&
    PAGE_SIZES.includes(pageBytesIn(header)) &&
    header.readUInt8(19) <= 2 &&
    header.toString("hex", 21, 24) === "402020"
  );
}

export function pageBytesIn(header: Buffer): number {
  const size = header.readUInt16BE(16);
  return size === 1 ? 65_536 : size;
}

export function refuseNewerFormat(file: string, version: number, newestKnown: number): void {
  if (version <= newestKnown) return;
  throw new Error(
    `${file} was written by a newer Hostler (format ${version}; this one reads up to ${newestKnown}). ` +
      "Upgrade Hostler, or use another data folder.",
  );
}
