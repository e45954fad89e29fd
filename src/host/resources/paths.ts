// From a client's URI to the place on disk that is judged.
import { type BigIntStats, lstatSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import { hasCode } from "../../workspace/files/errors.ts";
import { landingPlace, pathOf } from "../folders.ts";

export function spelledPath(uri: string): string {
  const path = pathOf(uri);
  if (!path) {
    throw new ProtocolError(ErrorCode.notFound, `There is nothing at ${uri}. Give a file: URI on this machine.`);
  }
  if (path.includes("\0")) throw invalid("A path cannot hold a NUL character.");
  return resolve(path);
}

/** Resolves as much as can be. What lies under a file, or under a closed folder, can be judged but never reached. */
export function realPlace(path: string): string {
  try {
    return landingPlace(path);
  } catch (error) {
    const place = join(realPlace(dirname(path)), basename(path));
    if (!statOf(place)?.isSymbolicLink()) return place;
    const code = hasCode(error, "EACCES") ? ErrorCode.permissionDenied : ErrorCode.notFound;
    throw new ProtocolError(code, `The link ${path} cannot be followed.`);
  }
}

/** The path, and each folder above it. */
export const ancestry = (path: string): string[] =>
  path === dirname(path) ? [path] : [path, ...ancestry(dirname(path))];

export function statOf(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true });
  } catch {
    return undefined; // the request itself will say what is wrong with it
  }
}
