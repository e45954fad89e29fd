import { lstatSync } from "node:fs";
import { mkdir, mkdtemp, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { errnoOf } from "../protocol/errors.ts";

const PRIVATE = 0o600;

/** Has `fill` write an empty, private draft, which takes the name `path` only once it is whole and on disk. */
export async function writeNewFile(path: string, replace: boolean, fill: (draft: string) => unknown): Promise<void> {
  try {
    refuseToReplace(path, replace);
    await mkdir(dirname(path), { recursive: true });
    const staging = await mkdtemp(join(dirname(path), ".hostler-"));
    try {
      const draft = join(staging, "draft");
      const handle = await open(draft, "wx", PRIVATE);
      try {
        await fill(draft);
        await handle.sync();
      } finally {
        await handle.close();
      }
      // Fails if something has taken the name meanwhile.
      if (!replace) await writeFile(path, "", { flag: "wx", mode: PRIVATE });
      await rename(draft, path);
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  } catch (cause) {
    if (!(cause instanceof Error && "syscall" in cause)) throw cause;
    throw new Error(`Cannot write ${path} (${errnoOf(cause)}). Choose another place.`, { cause });
  }
}

function refuseToReplace(path: string, replace: boolean): void {
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (!existing) return;
  if (!existing.isFile()) throw new Error(`${path} exists, and is not a plain file. Choose another name.`);
  if (!replace) throw new Error(`${path} exists already. Choose another name, or add --force to replace it.`);
}
