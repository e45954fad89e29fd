import { admitCaller } from "../../host/outside/admission.ts";
import type { OutsideRequests } from "../../protocol/requests/outside.ts";
import type { Handlers } from "./handlers.ts";

export const OUTSIDE_HANDLERS: Handlers<keyof OutsideRequests> = {
  "x-hostler/admitCaller": (params, { host }) => admitCaller(host, params),
};
