import type { TerminalRequests } from "../../protocol/requests/terminals.ts";
import type { Handlers } from "./handlers.ts";

export const TERMINAL_HANDLERS: Handlers<keyof TerminalRequests> = {};
