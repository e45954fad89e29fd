// The ways in which the machine can fail the database, each in words that name the cure.
import { dirname } from "node:path";
import { ErrorCode, messageOf, ProtocolError } from "../protocol/errors.ts";
import type { HostProblem } from "../protocol/health.ts";

type Kind = HostProblem["kind"];

/** By SQLite's words, since the driver gives no code with an error in a query. */
const KINDS: [RegExp, Kind][] = [
  [/(file is not a database|database disk image is malformed|malformed database schema)/, "damaged"],
  [/^fts5: (corrupt|missing row)/, "damaged"],
  [/database or disk is full|^(ENOSPC|EDQUOT):/, "diskFull"],
  [/database is locked|^locking protocol/, "locked"],
  [/(disk I\/O error|attempt to write a readonly database|unable to open database|^(EROFS|EFBIG):)/, "unwritable"],
];

export class StorageError extends ProtocolError implements HostProblem {
  readonly kind: Kind;

  constructor(kind: Kind, file: string, detail: string) {
    super(ErrorCode.internal, describe(kind, file, detail));
    this.kind = kind;
  }

  /** No write may be tried again, since it would go into a file that is broken or that nobody will read. */
  get isLasting(): boolean {
    return this.kind === "damaged" || this.kind === "missing";
  }
}

/** A row that is not the JSON that was written. It fails only the work that reads it. */
export class DamagedRecord extends ProtocolError {
  constructor() {
    super(
      ErrorCode.internal,
      "A stored record of this session is damaged. Other sessions are not affected. Restore a backup to get it back, or delete it.",
    );
  }
}

/** Absent for an error that is no fault of the machine's, such as a broken constraint. */
export function storageErrorOf(error: unknown, file: string): StorageError | undefined {
  if (error instanceof StorageError) return error;
  const kind = KINDS.find(([words]) => words.test(messageOf(error)))?.[1];
  return kind ? new StorageError(kind, file, messageOf(error)) : undefined;
}

function describe(kind: Kind, file: string, detail: string): string {
  const folder = dirname(file);
  switch (kind) {
    case "diskFull":
      return `The disk that holds ${folder} is full, so nothing can be stored. Free some space.`;
    case "locked":
      return `Another program has locked ${file}, so nothing can be stored. Close that program.`;
    case "damaged":
      return (
        `${file} is damaged (${detail}), and is left as it is. Restore it from a backup with the host stopped, ` +
        "or move it and its -wal file away to start with no sessions."
      );
    case "missing":
      return `${file} has been removed or replaced, so nothing can be stored. Stop the host and start it again.`;
    default:
      return `Cannot write to the data folder ${folder} (${detail}). Check its permissions, its quota and its disk.`;
  }
}
