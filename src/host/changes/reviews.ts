// Review marks. Each names the version of the file that was reviewed, so an edit to the file undoes it.
import { join } from "node:path";
import { changesetUri } from "../../protocol/changesets.ts";
import type { ChangesetFile } from "../../protocol/reducers/changeset.ts";
import type { ReviewAction } from "../../protocol/requests/changes.ts";
import { type Change, nameOf } from "../../workspace/changes/trees.ts";
import { pathOf } from "../folders.ts";
import type { Host } from "../host.ts";
import type { Changeset } from "./ranges.ts";

/** The same for a session's changeset and its default chat's. */
export const keyOf = ({ chat, scope }: Changeset): string => changesetUri(chat, scope);

export function review(host: Host, changeset: Changeset, root: string, changes: Change[], action: ReviewAction): void {
  const paths = new Set(action.files.map(pathOf));
  const marks = new Set(marksOf(host, changeset));
  for (const change of changes) {
    if (!paths.has(join(root, nameOf(change)))) continue;
    if (action.reviewed) marks.add(markOf(change));
    else marks.delete(markOf(change));
  }
  store(host, changeset, [...marks]);
}

/** So that a mark does not come back if a later edit happens to restore that version. */
export function dropStaleMarks(host: Host, changeset: Changeset, changes: Change[]): void {
  const marks = marksOf(host, changeset);
  if (marks.length === 0) return;
  const current = new Set(changes.map(markOf));
  const kept = marks.filter((mark) => current.has(mark));
  if (kept.length < marks.length) store(host, changeset, kept);
}

/** `files` and `changes` start with the same file. */
export function withMarks(
  host: Host,
  changeset: Changeset,
  files: ChangesetFile[],
  changes: Change[],
): ChangesetFile[] {
  const marks = new Set(marksOf(host, changeset));
  return files.map((file, index) => (marks.has(markOf(changes[index] ?? {})) ? { ...file, reviewed: true } : file));
}

const markOf = (change: Change): string => `${change.after?.mode ?? ""} ${change.after?.oid ?? ""} ${nameOf(change)}`;

const documents = (host: Host) => host.store.documents<string[]>("reviewMarks");

const marksOf = (host: Host, changeset: Changeset): string[] =>
  documents(host).get(host.ledger.chat(changeset.chat).sessionId, keyOf(changeset)) ?? [];

function store(host: Host, changeset: Changeset, marks: string[]): void {
  documents(host).set(host.ledger.chat(changeset.chat).sessionId, keyOf(changeset), marks);
}
