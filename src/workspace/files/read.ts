// Reading files and folders. Every path here has had its links resolved.
import { type BigIntStats, constants, type Dirent } from "node:fs";
import { lstat, open, opendir, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { invalid } from "../../protocol/errors.ts";
import { MAX_FOLDER_ENTRIES } from "../../protocol/limits.ts";
import type { DirectoryEntry, ResourceInfo } from "../../protocol/requests/resources.ts";
import type { ByteWindow } from "../byte-window.ts";
import type { Content } from "./encoding.ts";
import { hasCode } from "./errors.ts";

/** Those that a client may show as more than text. */
const CONTENT_TYPES: Partial<Record<string, string>> = {
  ".gif": "image/gif",
  ".html": "text/html",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".json": "application/json",
  ".md": "text/markdown",
  ".pdf": "application/pdf",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webp": "image/webp",
};

export async function readFile(path: string, { start, length }: ByteWindow): Promise<Content> {
  refuseIrregular(path, await lstat(path, { bigint: true }));
  // It may have been replaced by a link or a pipe since.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const end = Math.min(start + length - 1, Number.MAX_SAFE_INTEGER);
  const data = Buffer.concat(await file.createReadStream({ start, end }).toArray());
  return { data, contentType: contentTypeOf(path) };
}

export async function listFolder(folder: string): Promise<DirectoryEntry[]> {
  const entries: DirectoryEntry[] = [];
  for await (const entry of await opendir(folder, { bufferSize: 512 })) {
    if (entries.length === MAX_FOLDER_ENTRIES) {
      throw invalid(`${folder} has over ${MAX_FOLDER_ENTRIES} entries, too many to list.`);
    }
    entries.push({ name: entry.name, type: (await leadsToFolder(folder, entry)) ? "directory" : "file" });
  }
  return entries.sort((one, other) => (one.name < other.name ? -1 : 1));
}

export async function describe(path: string): Promise<ResourceInfo> {
  const stats = await lstat(path, { bigint: true });
  // Where the file system keeps no time of birth, it reports zero.
  const times = {
    mtime: stats.mtime.toISOString(),
    ctime: (stats.birthtimeMs ? stats.birthtime : stats.ctime).toISOString(),
  };
  if (stats.isDirectory()) return { type: "directory", ...times };
  if (stats.isSymbolicLink()) return { type: "symlink", ...times };
  return { type: "file", ...times, size: Number(stats.size), contentType: contentTypeOf(path), etag: etagOf(stats) };
}

export const etagOf = ({ ino, size, mtimeNs }: BigIntStats): string =>
  [ino, size, mtimeNs].map((number) => number.toString(36)).join("-");

export async function statIfThere(path: string): Promise<BigIntStats | undefined> {
  try {
    return await lstat(path, { bigint: true });
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

export function refuseIrregular(path: string, stats: BigIntStats): void {
  if (!stats.isFile()) {
    throw invalid(`${path} is ${stats.isDirectory() ? "a folder" : "a pipe, socket or device"}, not a file.`);
  }
}

const contentTypeOf = (path: string): string | undefined => CONTENT_TYPES[extname(path).toLowerCase()];

async function leadsToFolder(folder: string, entry: Dirent): Promise<boolean> {
  if (!entry.isSymbolicLink()) return entry.isDirectory();
  const target = await stat(join(folder, entry.name)).catch(() => undefined); // a broken link is listed as a file
  return target?.isDirectory() ?? false;
}
