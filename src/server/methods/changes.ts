import type { ChangeRequests } from "../../protocol/requests/changes.ts";
import type { Handlers } from "./handlers.ts";

export const CHANGE_HANDLERS: Handlers<keyof ChangeRequests> = {};
