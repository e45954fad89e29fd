import type { ParamSchemas } from "../schemas/params.ts";

export interface TerminalRequests {}

export const TERMINAL_PARAMS: ParamSchemas<keyof TerminalRequests> = {};
