import { mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { errnoOf } from "../protocol/errors.ts";

/** Makes a private folder that is named after this process, and removes those of its kind whose process has gone. */
export async function makeWorkFolder(parent: string, kind: string): Promise<string> {
  // Whatever cannot be listed or removed, such as another user's, is no reason to fail.
  for (const name of await readdir(parent).catch(() => [])) {
    const owner = name.startsWith(kind) && /^-(\d+)-\w{6}$/.exec(name.slice(kind.length))?.[1];
    if (owner && hasGone(Number(owner))) await rm(join(parent, name), { recursive: true }).catch(() => {});
  }
  return mkdtemp(join(parent, `${kind}-${process.pid}-`));
}

function hasGone(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errnoOf(error) === "ESRCH";
  }
}
