import type { ParamSchemas } from "../schemas/params.ts";

export interface ChangeRequests {}

export const CHANGE_PARAMS: ParamSchemas<keyof ChangeRequests> = {};
