import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

const SQLITE_BUSY = 5;

export const lockFileIn = (folder: string): string => join(folder, "host.lock");

/** Returns the function that frees the folder, or nothing if another host holds it. A dead host holds nothing. */
export function lockFolder(folder: string): (() => void) | undefined {
  const lock = new DatabaseSync(lockFileIn(folder));
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
