import * as z from "zod";
import type { Method } from "../messages.ts";
import { ACCESS_PARAMS } from "../requests/access.ts";
import { AUTOMATION_PARAMS } from "../requests/automations.ts";
import { CHANGE_PARAMS } from "../requests/changes.ts";
import { CUSTOMIZATION_PARAMS } from "../requests/customizations.ts";
import { FLEET_PARAMS } from "../requests/fleet.ts";
import { HISTORY_PARAMS } from "../requests/history.ts";
import { IMPORT_PARAMS } from "../requests/imports.ts";
import { OUTSIDE_PARAMS } from "../requests/outside.ts";
import { RESOURCE_PARAMS } from "../requests/resources.ts";
import { TASK_HISTORY_PARAMS } from "../requests/tasks.ts";
import { TERMINAL_PARAMS } from "../requests/terminals.ts";
import { onChannel, onRoot, type Params, type ParamSchemas } from "./params.ts";
import { parseWith } from "./parse.ts";
import { activeClient, count, flag, id, jsonObject, message, string, taskTerms, uri } from "./values.ts";

const nothing = () => ({});
const target = () => ({ target: uri() });
const uris = () => z.array(uri());

const chatSource = () =>
  z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("fork"), chat: uri(), turnId: id() }),
    z.object({
      kind: z.literal("sideChat"),
      chat: uri(),
      turnId: id(),
      selection: z.object({ text: string(), responsePartId: id().optional() }).optional(),
    }),
  ]);

const configQuery = () => ({
  provider: id().optional(),
  workingDirectory: uri().optional(),
  config: jsonObject().optional(),
});

export const PARAMS: ParamSchemas<Method> = {
  ...ACCESS_PARAMS,
  ...FLEET_PARAMS,
  ...IMPORT_PARAMS,
  ...OUTSIDE_PARAMS,
  ...RESOURCE_PARAMS,
  ...TASK_HISTORY_PARAMS,
  ...TERMINAL_PARAMS,
  ...AUTOMATION_PARAMS,
  ...CHANGE_PARAMS,
  ...HISTORY_PARAMS,
  ...CUSTOMIZATION_PARAMS,
  initialize: onRoot(() => ({
    protocolVersions: z.array(id().regex(/^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/, "must be a version such as 1.0.0")),
    clientId: id(),
    clientInfo: z.object({ name: string(), version: string().optional(), title: string().optional() }).optional(),
    initialSubscriptions: uris().optional(),
    _meta: jsonObject().optional(),
  })),
  reconnect: onRoot(() => ({ clientId: id(), lastSeenServerSeq: count(), subscriptions: uris() })),
  ping: onRoot(nothing),
  subscribe: onChannel(() => ({
    delivery: z.object({ maxLatencyMs: z.number().min(0).optional() }).optional(),
    view: z.object({ turns: count().optional() }).optional(),
  })),
  listSessions: onRoot(() => ({ limit: z.int().positive().optional(), cursor: id().optional() })),
  resolveSessionConfig: onRoot(configQuery),
  sessionConfigCompletions: onRoot(() => ({ ...configQuery(), property: id(), query: string().optional() })),
  createSession: onChannel(() => ({
    provider: id().optional(),
    workingDirectories: uris().optional(),
    config: jsonObject().optional(),
    activeClient: activeClient().optional(),
  })),
  disposeSession: onChannel(nothing),
  createChat: onChannel(() => ({
    chat: uri(),
    initialMessage: message().optional(),
    workingDirectories: uris().optional(),
    source: chatSource().optional(),
  })),
  disposeChat: onChannel(nothing),
  fetchTurns: onChannel(() => ({ cursor: id().optional() })),

  "x-hostler/status": onRoot(nothing),
  "x-hostler/stop": onRoot(nothing),
  "x-hostler/agents": onRoot(() => ({ provider: id().optional(), check: flag().optional() })),
  "x-hostler/installAgent": onRoot(() => ({ provider: id() })),
  "x-hostler/resolveModel": onRoot(() => ({ model: id(), provider: id().optional() })),
  "x-hostler/resolveTarget": onRoot(target),
  "x-hostler/trust": onRoot(() => ({ folder: uri(), trusted: flag().optional() })),
  "x-hostler/resumeInbox": onRoot(target),
  "x-hostler/task": onRoot(target),
  "x-hostler/stopTask": onRoot(() => ({ ...target(), branch: uri().optional() })),
  "x-hostler/extendTask": onRoot(() => ({ ...target(), ...taskTerms().shape })),
};

export const isMethod = (name: string): name is Method => Object.hasOwn(PARAMS, name);

export const parseParams = <M extends Method>(method: M, raw: unknown): Params<M> =>
  parseWith(PARAMS[method], raw ?? {}, `params for ${method}`);
