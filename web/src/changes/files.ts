// Reading a changeset's files.
import { type Changes, type ChangesetFile, FILE_KEY, type FileFacts } from "hostler/client";

export const factsOf = ({ _meta }: ChangesetFile): FileFacts => _meta?.[FILE_KEY] as FileFacts;

export function sizeOf(files: ChangesetFile[]): Changes {
  return {
    additions: files.reduce((sum, { edit }) => sum + (edit.diff?.added ?? 0), 0),
    deletions: files.reduce((sum, { edit }) => sum + (edit.diff?.removed ?? 0), 0),
    files: files.length,
  };
}
