import type { CustomizationRequests } from "../../protocol/requests/customizations.ts";
import type { Handlers } from "./handlers.ts";

export const CUSTOMIZATION_HANDLERS: Handlers<keyof CustomizationRequests> = {};
