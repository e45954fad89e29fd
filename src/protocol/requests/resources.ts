import * as z from "zod";
import type { Empty } from "../messages.ts";
import { onRoot, type ParamSchemas } from "../schemas/params.ts";
import { count, flag, id, string, uri } from "../schemas/values.ts";

const MAX_PATTERNS = 256;

export type Encoding = "utf-8" | "base64";

export interface WriteOptions {
  createOnly?: boolean;
  /** `truncate` keeps `position` bytes; `append` inserts that far from the end, and `insert` from the start. */
  mode?: "truncate" | "append" | "insert";
  position?: number;
  /** An `etag` from `resourceResolve`. */
  ifMatch?: string;
}

export interface ResourceInfo {
  type: "file" | "directory" | "symlink";
  size?: number;
  mtime?: string;
  /** When it was created. */
  ctime?: string;
  contentType?: string;
  etag?: string;
}

export interface DirectoryEntry {
  name: string;
  type: "file" | "directory";
}

interface Transfer {
  params: { source: string; destination: string; failIfExists?: boolean };
  result: Empty;
}

export interface ResourceRequests {
  resourceRead: {
    params: { uri: string; encoding?: Encoding };
    result: { data: string; encoding: Encoding; contentType?: string };
  };
  /** For whatever is too large for `resourceRead`. `data` is base64. */
  "x-hostler/readRange": { params: { uri: string; offset?: number }; result: { data: string; nextOffset?: number } };
  resourceWrite: { params: { uri: string; data: string; encoding: Encoding } & WriteOptions; result: Empty };
  resourceList: { params: { uri: string }; result: { entries: DirectoryEntry[] } };
  resourceCopy: Transfer;
  resourceMove: Transfer;
  resourceDelete: { params: { uri: string; recursive?: boolean }; result: Empty };
  resourceResolve: { params: { uri: string; followSymlinks?: boolean }; result: { uri: string } & ResourceInfo };
  resourceMkdir: { params: { uri: string }; result: Empty };
  /** With neither flag, it asks to read. */
  resourceRequest: { params: { uri: string; read?: boolean; write?: boolean }; result: Empty };
  createResourceWatch: {
    params: { uri: string; recursive?: boolean; includes?: { items: string[] }; excludes?: { items: string[] } };
    result: { channel: string };
  };
}

const encoding = () => z.enum(["utf-8", "base64"]);
const transfer = () => ({ source: uri(), destination: uri(), failIfExists: flag().optional() });
const patterns = () => z.object({ items: z.array(id()).max(MAX_PATTERNS) }).optional();

export const RESOURCE_PARAMS: ParamSchemas<keyof ResourceRequests> = {
  resourceRead: onRoot(() => ({ uri: uri(), encoding: encoding().optional() })),
  "x-hostler/readRange": onRoot(() => ({ uri: uri(), offset: count().optional() })),
  resourceWrite: onRoot(() => ({
    uri: uri(),
    data: string(),
    encoding: encoding(),
    createOnly: flag().optional(),
    mode: z.enum(["truncate", "append", "insert"]).optional(),
    position: count().optional(),
    ifMatch: string().optional(),
  })),
  resourceList: onRoot(() => ({ uri: uri() })),
  resourceCopy: onRoot(transfer),
  resourceMove: onRoot(transfer),
  resourceDelete: onRoot(() => ({ uri: uri(), recursive: flag().optional() })),
  resourceResolve: onRoot(() => ({ uri: uri(), followSymlinks: flag().optional() })),
  resourceMkdir: onRoot(() => ({ uri: uri() })),
  resourceRequest: onRoot(() => ({ uri: uri(), read: flag().optional(), write: flag().optional() })),
  createResourceWatch: onRoot(() => ({
    uri: uri(),
    recursive: flag().optional(),
    includes: patterns(),
    excludes: patterns(),
  })),
};
