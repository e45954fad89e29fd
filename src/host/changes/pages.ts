// Reading a changeset piece by piece. A cursor holds both trees, so its pages agree however the files change.
import { invalid } from "../../protocol/errors.ts";
import type { ResultOf } from "../../protocol/messages.ts";
import { withoutMarkers } from "../../workspace/changes/checkpoint.ts";
import { type PatchOptions, readPatch } from "../../workspace/changes/contents.ts";
import { nameOf } from "../../workspace/changes/trees.ts";
import type { Host } from "../host.ts";
import { pageOfFiles, totalOf } from "./files.ts";
import { type Changeset, placeAt, type Range, rangeOf } from "./ranges.ts";
import { withMarks } from "./reviews.ts";

const UNSTORED_FILES_NAMED = 20;

export const cursorAt = ({ from, to }: Range, offset: number): string => `${from}-${to}-${offset}`;

export async function positionOf(
  host: Host,
  changeset: Changeset,
  cursor?: string,
): Promise<Range & { offset: number }> {
  if (cursor === undefined) return { ...(await rangeOf(host, changeset)), offset: 0 };
  const [, from, to, offset] = /^([0-9a-f]{40,64})-([0-9a-f]{40,64})-(\d{1,15})$/.exec(cursor) ?? [];
  if (!from || !to) throw invalid("That cursor did not come from these changes. Start again without one.");
  return { git: placeAt(host, changeset.chat).git, from, to, offset: Number(offset) };
}

export async function filesPage(
  host: Host,
  changeset: Changeset,
  cursor?: string,
): Promise<ResultOf<"x-hostler/changes">> {
  const { offset, ...range } = await positionOf(host, changeset, cursor);
  const changes = await host.changesets.list(range);
  const files = await pageOfFiles(changeset.chat, placeAt(host, changeset.chat), changes, offset);
  const end = offset + files.length;
  return {
    files: withMarks(host, changeset, files, changes.slice(offset, end)),
    total: totalOf(changes),
    nextCursor: end < changes.length ? cursorAt(range, end) : undefined,
  };
}

export interface PatchPage {
  data: Buffer;
  /** The files that were not stored, which no patch holds. */
  leftOut: string[];
  /** The cursor for what follows that many bytes of `data`, unless nothing does. */
  cursorAfter(bytes: number): string | undefined;
}

export async function patchPage(
  host: Host,
  changeset: Changeset,
  { cursor, maxBytes, ...options }: Omit<PatchOptions, "window"> & { cursor?: string; maxBytes: number },
): Promise<PatchPage> {
  const { git, from, to: whole, offset } = await positionOf(host, changeset, cursor);
  const { tree: to, unstored } = cursor ? { tree: whole, unstored: [] } : await withoutMarkers(git, from, whole);
  // One byte more tells whether this is the last page.
  const read = await readPatch(git, from, to, { ...options, window: { start: offset, length: maxBytes + 1 } });
  const leftOut = unstored.slice(0, UNSTORED_FILES_NAMED).map(nameOf);
  if (unstored.length > leftOut.length) leftOut.push(`${unstored.length - leftOut.length} more`);
  return {
    data: read.subarray(0, maxBytes),
    leftOut,
    cursorAfter: (bytes) => (bytes < read.length ? cursorAt({ git, from, to }, offset + bytes) : undefined),
  };
}
