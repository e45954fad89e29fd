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
  /** The web UI signs in with it at `/#pair=CODE`. */
  code: string;
  expiresAt: string;
  /** The host, from its own machine. */
  url: string;
  /** Absent if the host knows no address at which another device reaches it. */
  publicUrl?: string;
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
