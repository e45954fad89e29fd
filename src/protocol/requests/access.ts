import * as z from "zod";
import type { Empty } from "../messages.ts";
import { onRoot, type ParamSchemas } from "../schemas/params.ts";
import { flag, id } from "../schemas/values.ts";

/** A browser that has a token of its own. */
export interface Device {
  id: string;
  name: string;
  /** Signed in by the bare `hostler` command, and not by `hostler pair`. */
  local: boolean;
  pairedAt: string;
  /** To within an hour. */
  lastUsedAt: string;
}

export interface Pairing {
  code: string;
  expiresAt: string;
  /** Each opens the web UI signed in. There is no `remote` if the host knows no address that another device reaches. */
  links: { local: string; remote?: string };
}

export interface AccessRequests {
  "x-hostler/pair": { params: { local?: boolean }; result: Pairing };
  /** Revokes the devices with these ids, and lists the others. */
  "x-hostler/devices": { params: { revoke?: string[] }; result: { devices: Device[] } };
  "x-hostler/rotateToken": { params: Empty; result: { token: string } };
}

export const ACCESS_PARAMS: ParamSchemas<keyof AccessRequests> = {
  "x-hostler/pair": onRoot(() => ({ local: flag().optional() })),
  "x-hostler/devices": onRoot(() => ({ revoke: z.array(id()).optional() })),
  "x-hostler/rotateToken": onRoot(() => ({})),
};
