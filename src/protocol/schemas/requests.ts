import * as z from "zod";
import { ROOT_CHANNEL } from "../identity.ts";
import type { Method, ParamsOf } from "../messages.ts";
import { type Builder, once, parseWith } from "./parse.ts";
import { activeClient, count, flag, id, jsonObject, message, string, taskTerms, uri } from "./values.ts";

type Params<M extends Method> = ParamsOf<M> & { channel: string };

const onRoot = <Shape extends z.ZodRawShape>(shape: () => Shape) =>
  once(() => z.object({ channel: uri().default(ROOT_CHANNEL) }).extend(shape()));

const onChannel = <Shape extends z.ZodRawShape>(shape: () => Shape) =>
  once(() => z.object({ channel: uri() }).extend(shape()));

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

const PARAMS: { [M in Method]: Builder<Params<M>> } = {
  initialize: onRoot(() => ({
    protocolVersions: z.array(id().regex(/^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/, "must be a version such as 1.0.0")),
    clientId: id(),
    clientInfo: z.object({ name: string(), version: string().optional(), title: string().optional() }).optional(),
    initialSubscriptions: uris().optional(),
  })),
  reconnect: onRoot(() => ({ clientId: id(), lastSeenServerSeq: count(), subscriptions: uris() })),
  ping: onRoot(nothing),
  subscribe: onChannel(() => ({
    delivery: z.object({ maxLatencyMs: z.number().min(0).optional() }).optional(),
    view: z.object({ turns: count().optional() }).optional(),
  })),
  listSessions: onRoot(() => ({ limit: z.int().positive().optional(), cursor: id().optional() })),
  resolveSessionConfig: onRoot(() => ({
    provider: id().optional(),
    workingDirectory: uri().optional(),
    config: jsonObject().optional(),
  })),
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
  resourceRead: onRoot(() => ({ uri: uri(), encoding: z.enum(["utf-8", "base64"]).optional() })),

  "x-hostler/status": onRoot(nothing),
  "x-hostler/stop": onRoot(nothing),
  "x-hostler/agents": onRoot(() => ({ provider: id().optional(), check: flag().optional() })),
  "x-hostler/resolveModel": onRoot(() => ({ model: id(), provider: id().optional() })),
  "x-hostler/resolveTarget": onRoot(target),
  "x-hostler/trust": onRoot(() => ({ folder: uri(), trusted: flag().optional() })),
  "x-hostler/resumeInbox": onRoot(target),
  "x-hostler/task": onRoot(target),
  "x-hostler/stopTask": onRoot(target),
  "x-hostler/extendTask": onRoot(() => ({ ...target(), ...taskTerms().shape })),
};

export const isMethod = (name: string): name is Method => Object.hasOwn(PARAMS, name);

export const parseParams = <M extends Method>(method: M, raw: unknown): Params<M> =>
  parseWith(PARAMS[method], raw ?? {}, `params for ${method}`);
