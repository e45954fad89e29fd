import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readHostRecord, removeHostRecord } from "../config/host-record.ts";
import { Database } from "../store/database.ts";
import { lockFolder } from "../store/folder-lock.ts";

const RECORD_TRIES = 20;
const RECORD_RETRY_MS = 100;

/** Takes a data folder for one host, and opens its database. */
export async function claimDataFolder(folder: string): Promise<{ database: Database; release: () => void }> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const file = join(folder, "hostler.db");
  const unlock = lockFolder(folder);
  if (!unlock) throw Object.assign(new Error(await describeHolder(folder)), { code: "EHOSTRUNNING" });
  let database: Database;
  try {
    database = new Database(file);
  } catch (error) {
    unlock();
    throw error;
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
