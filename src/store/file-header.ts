// What a database file says of itself. It is read without SQLite, which writes beside a database even to read it.
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { StorageError } from "./faults.ts";

const USER_VERSION_OFFSET = 60;

const sizeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.size;

/** Throws on a file that SQLite would take for a new database, or would fill from its log. */
export function versionInHeader(file: string): number {
  const size = sizeOf(file);
  if (size === 0 && sizeOf(`${file}-wal`)) throw new StorageError("damaged", file, "it is empty, but its log is not");
  if (!size) return 0;
  const header = Buffer.alloc(USER_VERSION_OFFSET + 4);
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, header);
  } finally {
    closeSync(descriptor);
  }
  if (!header.toString("latin1").startsWith("SQLite format 3")) {
    throw new StorageError("damaged", file, "file is not a database");
  }
  return header.readInt32BE(USER_VERSION_OFFSET);
}

export function refuseNewerFormat(file: string, version: number, newestKnown: number): void {
  if (version <= newestKnown) return;
  throw new Error(
    `${file} was written by a newer Hostler (format ${version}; this one reads up to ${newestKnown}). ` +
      "Upgrade Hostler, or use another data folder.",
  );
}
