// The requests that a client may make after the handshake.
import type { Method } from "../../protocol/messages.ts";
import { parseParams } from "../../protocol/schemas/index.ts";
import { ACCESS_HANDLERS } from "./access.ts";
import { AUTOMATION_HANDLERS } from "./automations.ts";
import { CHANGE_HANDLERS } from "./changes.ts";
import { CONTROL_HANDLERS } from "./control.ts";
import { CUSTOMIZATION_HANDLERS } from "./customizations.ts";
import { FLEET_HANDLERS } from "./fleet.ts";
import type { Context, Handlers } from "./handlers.ts";
import { HISTORY_HANDLERS } from "./history.ts";
import { IMPORT_HANDLERS } from "./imports.ts";
import { OUTSIDE_HANDLERS } from "./outside.ts";
import { RESOURCE_HANDLERS } from "./resources.ts";
import { SESSION_HANDLERS } from "./sessions.ts";
import { TASK_HISTORY_HANDLERS } from "./tasks.ts";
import { TERMINAL_HANDLERS } from "./terminals.ts";

type Served = Exclude<Method, "initialize" | "reconnect" | "ping">;

const HANDLERS: Handlers<Served> = {
  ...SESSION_HANDLERS,
  ...FLEET_HANDLERS,
  ...IMPORT_HANDLERS,
  ...OUTSIDE_HANDLERS,
  ...RESOURCE_HANDLERS,
  ...TASK_HISTORY_HANDLERS,
  ...TERMINAL_HANDLERS,
  ...AUTOMATION_HANDLERS,
  ...CHANGE_HANDLERS,
  ...HISTORY_HANDLERS,
  ...CUSTOMIZATION_HANDLERS,
  ...ACCESS_HANDLERS,
  ...CONTROL_HANDLERS,
};

/** These can take long, but make at once any change that a later message could depend on, so they hold none up. */
export const SLOW_METHODS: ReadonlySet<string> = new Set([
  "completions",
  "sessionConfigCompletions",
  "disposeSession",
  "disposeChat",
  "invokeChangesetOperation",
  "createResourceWatch",
  "x-hostler/changes",
  "x-hostler/patch",
  "x-hostler/search",
  "x-hostler/usage",
  "x-hostler/importable",
  "x-hostler/import",
  "x-hostler/agents",
  "x-hostler/testNotifications",
  "x-hostler/installAgent",
  "x-hostler/resolveModel",
  "x-hostler/joinFleet",
  "x-hostler/leaveFleet",
  "x-hostler/place",
]);

export function callMethod<M extends Served>(method: M, params: unknown, context: Context): unknown {
  if (method !== "x-hostler/status" && method !== "x-hostler/stop") context.host.health.refuseWithoutFiles();
  return HANDLERS[method](parseParams(method, params), context);
}
