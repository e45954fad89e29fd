import type { ContentRef, ErrorInfo, Text, WithMeta } from "../state.ts";
import { ignoreUnknown, keepIfSame, patch, remove, update, upsert } from "./immutable.ts";

export interface ChangesetFile extends WithMeta {
  id: string;
  edit: {
    before?: { uri: string; content: ContentRef };
    after?: { uri: string; content: ContentRef };
    diff?: { added?: number; removed?: number };
  };
  reviewed?: boolean;
}

export interface ChangesetOperation {
  id: string;
  label: string;
  scopes: ("changeset" | "resource" | "range")[];
  status: "idle" | "running" | "error" | "disabled";
  description?: string;
  confirmation?: Text;
  icon?: string;
  error?: ErrorInfo;
}

export interface ChangesetState {
  status: "computing" | "recomputing" | "ready" | "error";
  error?: ErrorInfo;
  files: ChangesetFile[];
  operations?: ChangesetOperation[];
}

export type ChangesetAction =
  | { type: "changeset/statusChanged"; status: ChangesetState["status"]; error?: ErrorInfo }
  | { type: "changeset/fileSet"; file: ChangesetFile }
  | { type: "changeset/fileRemoved"; fileId: string }
  | { type: "changeset/filesReviewChanged"; files: string[]; reviewed: boolean }
  | { type: "changeset/contentChanged"; files: ChangesetFile[]; operations?: ChangesetOperation[] }
  | { type: "changeset/operationsChanged"; operations?: ChangesetOperation[] }
  | {
      type: "changeset/operationStatusChanged";
      operationId: string;
      status: ChangesetOperation["status"];
      error?: ErrorInfo;
    }
  | { type: "changeset/cleared" };

export function reduceChangeset(state: ChangesetState, action: ChangesetAction): ChangesetState {
  switch (action.type) {
    case "changeset/statusChanged":
      return patch(state, statusOf(action));
    case "changeset/fileSet":
      return patch(state, { files: upsert(state.files, action.file, "id") });
    case "changeset/fileRemoved":
      return patch(state, { files: remove(state.files, ({ id }) => id === action.fileId) });
    case "changeset/filesReviewChanged": {
      const ids = new Set(action.files);
      const files = state.files.map((file) => (ids.has(file.id) ? patch(file, { reviewed: action.reviewed }) : file));
      return patch(state, { files: keepIfSame(state.files, files) });
    }
    case "changeset/contentChanged":
      return patch(state, { files: action.files, operations: action.operations ?? state.operations });
    case "changeset/operationsChanged":
      return patch(state, { operations: action.operations });
    case "changeset/operationStatusChanged":
      if (!state.operations) return state;
      return patch(state, {
        operations: update(
          state.operations,
          ({ id }) => id === action.operationId,
          (operation) => patch(operation, statusOf(action)),
        ),
      });
    case "changeset/cleared":
      return patch(state, { files: keepIfSame(state.files, []) });
    default:
      return ignoreUnknown(state, action);
  }
}

/** An error lasts only as long as the status says so. */
function statusOf<S extends string>({ status, error }: { status: S; error?: ErrorInfo }) {
  return { status, error: status === "error" ? error : undefined };
}
