// The file through which commands find the host that runs on a data folder.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "./private-folder.ts";

export const DEFAULT_PORT = 7717;

export interface HostRecord {
  pid: number;
  url: string;
}

const fileIn = (dataFolder: string): string => join(dataFolder, "host.json");

/** A killed host leaves its record behind, so only a connection shows that one runs. */
export function readHostRecord(dataFolder: string): HostRecord | undefined {
  try {
    return JSON.parse(readFileSync(fileIn(dataFolder), "utf8")) as HostRecord;
  } catch {
    return undefined; // no record, or one cut short by a power failure: the next host rewrites it
  }
}

export function writeHostRecord(dataFolder: string, record: HostRecord): void {
  writePrivateFile(fileIn(dataFolder), JSON.stringify(record));
}

export function removeHostRecord(dataFolder: string): void {
  rmSync(fileIn(dataFolder), { force: true });
}
