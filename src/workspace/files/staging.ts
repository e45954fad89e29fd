// New content is made whole beside its place, and then renamed into it, so that a failure changes nothing.
import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";

export const isStaged = (path: string): boolean => /\.hostler-[\da-f]{16}\.tmp/.test(path);

export const stagingPath = (path: string): string =>
  join(dirname(path), `.hostler-${randomBytes(8).toString("hex")}.tmp`);

/** Whatever `work` leaves at the path that it is given is removed. */
export async function staging(path: string, work: (staged: string) => Promise<void>): Promise<void> {
  const staged = stagingPath(path);
  try {
    await work(staged);
  } finally {
    await rm(staged, { recursive: true, force: true });
  }
}
