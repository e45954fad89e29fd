import { openSync, statSync } from "node:fs";

const KEPT = new Map<string, number>();

/**
 * For going to a database past SQLite. Never close it: that would drop every lock that this process has on the file,
 * and another program would then take itself for the last user and delete the log. No moment is safe, since the driver
 * really closes a connection only when its statements are collected.
 */
export function keptDescriptor(file: string, flags: "r" | "r+"): number {
  const { dev, ino } = statSync(file, { bigint: true });
  const key = [dev, ino, flags].join();
  const descriptor = KEPT.get(key) ?? openSync(file, flags);
  KEPT.set(key, descriptor);
  return descriptor;
}
