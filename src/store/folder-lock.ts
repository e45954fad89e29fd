import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

const SQLITE_BUSY = 5;

/** Returns the function that frees the folder, or nothing if another host holds it. A dead host holds nothing. */
export function lockFolder(folder: string): (() => void) | undefined {
  const lock = new DatabaseSync(join(folder, "host.lock"));
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
