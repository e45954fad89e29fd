// Changed files as clients get them: in pages, with their content by reference.
import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FILE_KEY, type FileFacts } from "../../protocol/changesets.ts";
import { ErrorCode, ProtocolError } from "../../protocol/errors.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { ChangesetFile } from "../../protocol/reducers/changeset.ts";
import type { Changes, ContentRef } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import { markerOf, whyUnstored } from "../../workspace/changes/checkpoint.ts";
import type { ByteWindow } from "../../workspace/byte-window.ts";
import { readVersion, sizesOf } from "../../workspace/changes/contents.ts";
import { type Change, hasGitlink, nameOf, readable } from "../../workspace/changes/trees.ts";
import type { Entry } from "../../workspace/git/index-file.ts";
import { GitError } from "../../workspace/git/process.ts";
import type { Host } from "../host.ts";
import { type Place, placeOf } from "./places.ts";

const FILES_PER_PAGE = 1000;
const PAGE_CHARACTERS = 900_000;
const SYMLINK = "120000";
const CONTENT_URI = /^hostler-version:\/([\w-]+)\/(\d{6})\/([0-9a-f]{40,64})(?:\/|$)/;

export function totalOf(changes: Change[]): Changes {
  return {
    additions: changes.reduce((sum, { lines }) => sum + (lines?.added ?? 0), 0),
    deletions: changes.reduce((sum, { lines }) => sum + (lines?.removed ?? 0), 0),
    files: changes.length,
  };
}

export function factsOf(change: Change): FileFacts {
  const { before, after } = change;
  const facts = { path: nameOf(change), kind: kindOf(change) };
  if (!before || !after) return { ...facts, status: after ? "added" : "deleted" };
  const modes = before.mode !== after.mode && !whyUnstored(change) && { oldMode: before.mode, mode: after.mode };
  if (before.path === after.path) return { ...facts, ...modes, status: "modified" };
  return { ...facts, ...modes, status: "renamed", oldPath: readable(before.path) };
}

/** As many from `offset` on as fit in one frame. */
export async function pageOfFiles(
  chat: ChatId,
  { git, root }: Place,
  changes: Change[],
  offset: number,
): Promise<ChangesetFile[]> {
  const wanted = changes.slice(offset, offset + FILES_PER_PAGE);
  const sizes = await sizesOf(
    git,
    wanted.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()),
  );
  const side = (change: Change, entry: Entry) => {
    const uri = pathToFileURL(join(root, readable(entry.path))).href;
    const marker = entry === change.after ? markerOf(entry) : undefined;
    if (marker?.kind === "large") return { uri, content: { uri, sizeHint: marker.size } };
    // It ends with the file's name, from which an editor picks the language.
    const version = [Buffer.from(chat).toString("base64url"), entry.mode, entry.oid, uri.split("/").at(-1)];
    const contentType = kindOf(change) === "binary" ? "application/octet-stream" : undefined;
    const content: ContentRef = { uri: `hostler-version:/${version.join("/")}`, sizeHint: sizes.get(entry.oid) };
    return { uri, content: { ...content, contentType } };
  };

  const files: ChangesetFile[] = [];
  let characters = 0;
  for (const change of wanted) {
    const before = change.before && side(change, change.before);
    const after = change.after && side(change, change.after);
    const id = (after ?? before)?.uri ?? "";
    const file = { id, edit: { before, after, diff: change.lines }, _meta: { [FILE_KEY]: factsOf(change) } };
    characters += JSON.stringify(file).length;
    if (characters > PAGE_CHARACTERS && files.length > 0) break;
    files.push(file);
  }
  return files;
}

/** The chat whose changes handed out that URI. */
export function chatOfVersion(host: Host, uri: string): Chat | undefined {
  const [, encoded] = CONTENT_URI.exec(uri) ?? [];
  return encoded ? host.ledger.findChat(Buffer.from(encoded, "base64url").toString() as ChatId) : undefined;
}

export async function readVersionAt(
  host: Host,
  uri: string,
  window?: ByteWindow,
): Promise<{ data: Buffer; contentType: string } | undefined> {
  const [, , mode, oid] = CONTENT_URI.exec(uri) ?? [];
  if (!mode || !oid) return undefined;
  const chat = chatOfVersion(host, uri);
  const git = chat && placeOf(host, chat)?.git;
  if (!git) throw new ProtocolError(ErrorCode.notFound, "That version went with its session or its repository.");
  const data = await readVersion(git, { mode, oid }, window).catch((error: unknown) => {
    throw error instanceof GitError ? new ProtocolError(ErrorCode.notFound, error.message) : error;
  });
  return { data, contentType: isUtf8(data) && !data.includes(0) ? "text/plain" : "application/octet-stream" };
}

function kindOf(change: Change): FileFacts["kind"] {
  if (hasGitlink(change)) return whyUnstored(change) ?? "submodule";
  if ((change.after ?? change.before)?.mode === SYMLINK) return "symlink";
  return change.lines ? undefined : "binary";
}
