import * as z from "zod";
import { onRoot, type ParamSchemas } from "../schemas/params.ts";
import { uri } from "../schemas/values.ts";

export interface ResourceRequests {
  resourceRead: {
    params: { uri: string; encoding?: "utf-8" | "base64" };
    result: { data: string; encoding: "utf-8" | "base64"; contentType?: string };
  };
}

export const RESOURCE_PARAMS: ParamSchemas<keyof ResourceRequests> = {
  resourceRead: onRoot(() => ({ uri: uri(), encoding: z.enum(["utf-8", "base64"]).optional() })),
};
