// The bytes behind a list of changes: patches, and the versions of a file.
import { type ByteWindow, sliceOf } from "../byte-window.ts";
import type { Git } from "../git/git.ts";
import type { Entry } from "../git/index-file.ts";
import { markerOf } from "./checkpoint.ts";
import { GITLINK } from "./trees.ts";

export interface PatchOptions {
  /** Only this file or folder. */
  path?: string;
  /** With the content of binary files, so that `git apply` can make them. */
  binary?: boolean;
  window: ByteWindow;
}

export function readPatch(git: Git, from: string, to: string, { path, binary, window }: PatchOptions): Promise<Buffer> {
  const flags = ["--find-renames", "--ignore-submodules=none", ...(binary ? ["--binary"] : [])];
  return git.bytes(["diff-tree", "--patch", ...flags, from, to, "--", ...(path ? [path] : [])], { window });
}

export async function readVersion(git: Git, entry: Omit<Entry, "path">, window?: ByteWindow): Promise<Buffer> {
  if (entry.mode !== GITLINK) return git.bytes(["cat-file", "blob", entry.oid], { window });
  const marker = markerOf(entry);
  const why = marker?.kind === "large" ? "untracked and too large" : "its filter did not run";
  const text = marker ? `A file of ${marker.size} bytes that was not kept: ${why}.\n` : `Submodule at ${entry.oid}\n`;
  return sliceOf(Buffer.from(text), window);
}

/** In bytes, by object id. */
export async function sizesOf(git: Git, entries: Entry[]): Promise<Map<string, number>> {
  const input = entries.flatMap(({ mode, oid }) => (mode === GITLINK ? [] : `${oid}\n`)).join("");
  const output = input && (await git.run(["cat-file", "--batch-check=%(objectname) %(objectsize)"], { input }));
  return new Map([...output.matchAll(/^(\w+) (\d+)$/gm)].map(([, oid = "", size]) => [oid, Number(size)]));
}
