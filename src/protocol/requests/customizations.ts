import type { ParamSchemas } from "../schemas/params.ts";

export interface CustomizationRequests {}

export const CUSTOMIZATION_PARAMS: ParamSchemas<keyof CustomizationRequests> = {};
