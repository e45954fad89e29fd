import { onRoot, type ParamSchemas } from "../schemas/params.ts";
import { id, uri } from "../schemas/values.ts";

/** A conversation that was begun in a runtime's own CLI. */
export interface Importable {
  provider: string;
  /** Its transcript. */
  file: string;
  folder: string;
  title: string;
  modifiedAt: string;
  /** `grown`: its transcript has changed since the import. `deleted`: its session was, so import it only on request. */
  state: "new" | "grown" | "imported" | "deleted";
  /** Absent while it is new or deleted. */
  session?: string;
}

export interface ImportResult {
  session: string;
  addedTurns: number;
  /** One sentence for each kind of thing that was left out. */
  problems: string[];
}

export interface ImportRequests {
  /** Newest first. `folder` keeps those begun in or under it. `problems` names the files that cannot be read. */
  "x-hostler/importable": {
    params: { provider?: string; folder?: string };
    result: { items: Importable[]; problems: string[] };
  };
  "x-hostler/import": { params: Pick<Importable, "provider" | "file">; result: ImportResult };
  /** Also closes the host's own hold on the conversation. `command` is a line for a POSIX shell. */
  "x-hostler/resumeCommand": {
    params: { target: string };
    result: { command: string; folder: string; args: string[]; env: Record<string, string> };
  };
}

export const IMPORT_PARAMS: ParamSchemas<keyof ImportRequests> = {
  "x-hostler/importable": onRoot(() => ({ provider: id().optional(), folder: uri().optional() })),
  "x-hostler/import": onRoot(() => ({ provider: id(), file: uri() })),
  "x-hostler/resumeCommand": onRoot(() => ({ target: uri() })),
};
