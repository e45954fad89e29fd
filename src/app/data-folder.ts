import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { databaseIn } from "../config/folders.ts";
import { readHostRecord, removeHostRecord } from "../config/host-record.ts";
import { messageOf } from "../protocol/errors.ts";
import { Database } from "../store/database.ts";
import { storageErrorOf } from "../store/faults.ts";
import { lockFileIn, lockFolder } from "../store/folder-lock.ts";

const RECORD_TRIES = 20;
const RECORD_RETRY_MS = 100;

/** For whatever has kept a host from starting. A full or read-only disk can fail any of the files that it writes. */
export const explainFolderError = (error: unknown, folder: string): unknown =>
  storageErrorOf(error, databaseIn(folder)) ?? error;

/** Takes a data folder for one host, and opens its database. */
export async function claimDataFolder(folder: string): Promise<{ database: Database; release: () => void }> {
  let unlock: (() => void) | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    unlock = lockFolder(folder);
  } catch (cause) {
    const message =
      storageErrorOf(cause, folder)?.kind === "damaged"
        ? `${lockFileIn(folder)} is damaged. Delete it: it holds no data.`
        : `Cannot use the data folder ${folder} (${messageOf(cause)}). Make it writable, or choose another with --data.`;
    throw new Error(message, { cause });
  }
  if (!unlock) throw Object.assign(new Error(await describeHolder(folder)), { code: "EHOSTRUNNING" });
  let database: Database;
  try {
    database = new Database(databaseIn(folder));
  } catch (cause) {
    unlock();
    throw cause;
  }
  removeHostRecord(folder); // that of a host that was killed
  const release = () => {
    database.close();
    removeHostRecord(folder);
    unlock();
  };
  return { database, release };
}

/** A host that is still starting has the lock a moment before it has a record. */
async function describeHolder(folder: string): Promise<string> {
  for (let tries = 0; tries < RECORD_TRIES && !readHostRecord(folder); tries++) await sleep(RECORD_RETRY_MS);
  const record = readHostRecord(folder);
  const holder = record ? `The host at ${record.url} (pid ${record.pid})` : "Another host";
  return `${holder} already holds the data folder ${folder}. Use it, end it with \`hostler stop\`, or give --data another folder.`;
}
