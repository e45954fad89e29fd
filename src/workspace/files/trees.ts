// Copying, moving and deleting. None follows a link, so each reaches only what lies under the paths that it is given.
import { constants } from "node:fs";
import { chmod, copyFile, lstat, mkdir, readdir, readlink, rename, rm, rmdir, symlink, unlink } from "node:fs/promises";
import { join } from "node:path";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import { alreadyExists, hasCode } from "./errors.ts";
import { refuseIrregular, statIfThere } from "./read.ts";
import { staging, stagingPath } from "./staging.ts";

export interface Transfer {
  source: string;
  /** If it exists, it is replaced, and not merged with. */
  destination: string;
  failIfExists?: boolean;
  /** Throws for a file that must not be copied. */
  checkFile(path: string): void;
}

export async function copy(transfer: Transfer): Promise<void> {
  await refuseExisting(transfer);
  await staging(transfer.destination, async (staged) => {
    await copyTree(transfer.source, staged, transfer);
    await refuseExisting(transfer);
    await replace(staged, transfer.destination);
  });
}

export async function move(transfer: Transfer): Promise<void> {
  await refuseExisting(transfer);
  try {
    await replace(transfer.source, transfer.destination);
  } catch (error) {
    if (!hasCode(error, "EXDEV")) throw error;
    await copy(transfer);
    await rm(transfer.source, { recursive: true });
  }
}

export async function remove(path: string, recursive: boolean): Promise<void> {
  if (!(await lstat(path)).isDirectory()) return unlink(path);
  if (recursive) return rm(path, { recursive });
  await rmdir(path).catch((error: unknown) => {
    if (!hasCode(error, "ENOTEMPTY")) throw error;
    throw new ProtocolError(ErrorCode.conflict, `${path} is not empty. Pass recursive to delete what it holds too.`);
  });
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error: unknown) => {
    if (!hasCode(error, "EEXIST") && !hasCode(error, "ENOTDIR")) throw error;
    throw new ProtocolError(ErrorCode.alreadyExists, `Cannot make the folder ${path}: a file is in the way.`);
  });
}

async function refuseExisting({ destination, failIfExists }: Transfer): Promise<void> {
  if (failIfExists && (await statIfThere(destination))) throw alreadyExists(destination);
}

async function copyTree(from: string, to: string, transfer: Transfer): Promise<void> {
  const stats = await lstat(from, { bigint: true });
  if (stats.isSymbolicLink()) return symlink(await readlink(from), to);
  if (!stats.isDirectory()) {
    refuseIrregular(from, stats);
    transfer.checkFile(from);
    return copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  }
  await mkdir(to, { mode: 0o700 });
  for (const name of await readdir(from)) await copyTree(join(from, name), join(to, name), transfer);
  await chmod(to, Number(stats.mode));
}

/** A rename alone can put only a file in place of a file. */
async function replace(source: string, destination: string): Promise<void> {
  const [moved, old] = [await lstat(source, { bigint: true }), await statIfThere(destination)];
  // Where names ignore case, a rename that changes only the case finds the source in its way.
  const isSame = old?.ino === moved.ino && old.dev === moved.dev;
  if (!old || isSame || !(old.isDirectory() || moved.isDirectory())) return rename(source, destination);
  const aside = stagingPath(destination);
  await rename(destination, aside);
  try {
    await rename(source, destination);
  } catch (error) {
    await rename(aside, destination);
    throw error;
  }
  await rm(aside, { recursive: true });
}
