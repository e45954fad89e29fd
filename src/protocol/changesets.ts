// What a changeset covers, the URI of its channel, and what Hostler adds to it.

export type ChangeScope =
  | { kind: "session" | "branch" | "uncommitted" }
  | { kind: "turn"; turnId: string }
  /** From the end of one turn to the end of another. */
  | { kind: "compare-turns"; originalTurnId: string; modifiedTurnId: string };

export const ChangeOperation = {
  commit: "commit",
  /** VS Code offers its own undo button for this id. */
  discard: "discard-changes",
  restoreBefore: "restore-before",
  restoreAfter: "restore-after",
  merge: "merge",
} as const;

/** On `invokeChangesetOperation`: the message of the commit that it makes. */
export const COMMIT_MESSAGE_KEY = "hostler.commitMessage";
/** On a changeset's file: its `FileFacts`. */
export const FILE_KEY = "hostler.file";
/** On the last file of a changeset that is cut short: the cursor for `x-hostler/changes`. */
export const MORE_KEY = "hostler.nextCursor";

export interface FileFacts {
  /** From the repository's root. */
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  oldPath?: string;
  /**
   * Absent for a plain text file. No checkpoint holds a `large` one, which is untracked and too big, or a `filtered`
   * one, whose git filter did not run because the repository was untrusted.
   */
  kind?: "binary" | "large" | "filtered" | "symlink" | "submodule";
  /** Both are git's, and are given only when they differ. */
  oldMode?: string;
  mode?: string;
}

const CHANNEL = /^(.+?)\/changeset\/(?:(session|branch|uncommitted)|turn\/(.+)|compare\/([^/]+)\/([^/]+))$/;

/** `owner` is the channel of a session or chat. */
export function changesetUri(owner: string, scope: ChangeScope): string {
  switch (scope.kind) {
    case "turn":
      return `${owner}/changeset/turn/${encodeURIComponent(scope.turnId)}`;
    case "compare-turns":
      return `${owner}/changeset/compare/${[scope.originalTurnId, scope.modifiedTurnId].map(encodeURIComponent).join("/")}`;
    default:
      return `${owner}/changeset/${scope.kind}`;
  }
}

export function parseChangesetUri(uri: string): { owner: string; scope: ChangeScope } | undefined {
  const [, owner, kind, turn, original = "", modified = ""] = CHANNEL.exec(uri) ?? [];
  if (!owner) return undefined;
  if (kind) return { owner, scope: { kind: kind as "session" | "branch" | "uncommitted" } };
  try {
    if (turn) return { owner, scope: { kind: "turn", turnId: decodeURIComponent(turn) } };
    const [originalTurnId, modifiedTurnId] = [decodeURIComponent(original), decodeURIComponent(modified)];
    return { owner, scope: { kind: "compare-turns", originalTurnId, modifiedTurnId } };
  } catch {
    return undefined; // broken percent encoding names nothing
  }
}
