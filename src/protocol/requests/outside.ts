import * as z from "zod";
import { PERMISSION_LEVELS, type PermissionLevel, type TaskTerms } from "../extensions.ts";
import { onRoot, type ParamSchemas } from "../schemas/params.ts";
import { flag, taskTerms, uri } from "../schemas/values.ts";

export interface AdmissionParams {
  /** The title of its session. */
  name: string;
  folder: string;
  level?: PermissionLevel;
  terms?: TaskTerms;
  /** Its token is going into a settings file, so its session is listed and kept even if it is never used. */
  lasting?: boolean;
}

export interface Admission {
  session: string;
  /** The bearer token for `/mcp`. The host keeps only its digest. */
  token: string;
}

export interface OutsideRequests {
  "x-hostler/admitCaller": { params: AdmissionParams; result: Admission };
}

export const OUTSIDE_PARAMS: ParamSchemas<keyof OutsideRequests> = {
  "x-hostler/admitCaller": onRoot(() => ({
    name: z.string().trim().min(1).max(200),
    folder: uri(),
    level: z.enum(PERMISSION_LEVELS).optional(),
    terms: taskTerms().optional(),
    lasting: flag().optional(),
  })),
};
