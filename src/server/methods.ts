// The requests that a client may make after the handshake.
import { selectionId } from "../agents/models/resolve.ts";
import { agentIdOf } from "../agents/agent-id.ts";
import { readContent } from "../host/contents.ts";
import { extendTask, stopTask } from "../host/delegation/control.ts";
import { describeTask, resolveTask } from "../host/delegation/task-view.ts";
import { createChatFor, createSessionFor, disposeChatAt } from "../host/dispatch/lifecycle.ts";
import { existingFolder, isTrusted, projectOf, setTrusted } from "../host/folders.ts";
import type { Host } from "../host/host.ts";
import { release } from "../host/inbox.ts";
import { resolveSessionConfig } from "../host/session-config.ts";
import { disposeSession } from "../host/sessions.ts";
import { fetchTurns, listSessions } from "../host/snapshots.ts";
import { chatAt, isDefaultChat, resolveTarget, sessionAt, sessionOf } from "../host/targets.ts";
import type { HostStatus } from "../protocol/extensions.ts";
import type { Method, ParamsOf, ResultOf } from "../protocol/messages.ts";
import { parseParams } from "../protocol/schemas/index.ts";
import type { Clients, Peer } from "./clients.ts";

/** What the server needs of the rest of the program. */
export interface Services {
  host: Host;
  status: () => HostStatus;
  stop: () => void;
  isClosing: () => boolean;
}

type Served = Exclude<Method, "initialize" | "reconnect" | "ping">;
type Context = Services & { clients: Clients; peer: Peer };
type Handlers = {
  [M in Served]: (params: ParamsOf<M> & { channel: string }, context: Context) => ResultOf<M> | Promise<ResultOf<M>>;
};

/** These wait for a runtime and change nothing that a later message could depend on, so they hold none up. */
export const SLOW_METHODS: ReadonlySet<string> = new Set<Method>(["x-hostler/agents", "x-hostler/resolveModel"]);

export function callMethod<M extends Served>(method: M, params: unknown, context: Context): unknown {
  return HANDLERS[method](parseParams(method, params), context);
}

const HANDLERS: Handlers = {
  subscribe: ({ channel, delivery, view }, { clients, peer }) => ({
    snapshot: clients.subscribe(peer, channel, { maxLatencyMs: delivery?.maxLatencyMs, lastTurns: view?.turns }),
  }),
  listSessions: (params, { host }) => listSessions(host, params),
  resolveSessionConfig({ provider, config }, { host }) {
    if (provider !== undefined) host.catalog.agent(agentIdOf(provider));
    return resolveSessionConfig(config);
  },
  createSession(params, { host, peer }) {
    createSessionFor(host, peer, params);
    return null;
  },
  disposeSession({ channel }, { host }) {
    disposeSession(host, sessionAt(host, channel));
    return null;
  },
  async createChat(params, { host, peer }) {
    await createChatFor(host, peer, params);
    return null;
  },
  disposeChat({ channel }, { host }) {
    disposeChatAt(host, channel);
    return null;
  },
  fetchTurns({ channel, cursor }, { host, peer }) {
    fetchTurns(host, chatAt(host, channel), cursor, peer.clientId);
    return {};
  },
  resourceRead: ({ uri, encoding }, { host }) => readContent(host, uri, encoding),

  "x-hostler/status": (_, { status }) => status(),
  "x-hostler/stop"(_, { stop }) {
    setImmediate(stop); // after the answer
    return null;
  },
  async "x-hostler/agents"({ provider, check }, { host: { catalog, options } }) {
    const ids = provider === undefined ? catalog.ids() : [agentIdOf(provider)];
    if (check) await Promise.all(ids.map((id) => catalog.check(id)));
    return { agents: ids.map((id) => catalog.status(id)), defaultAgent: options.defaultAgent() };
  },
  async "x-hostler/resolveModel"({ model, provider }, { host }) {
    const found = await host.catalog.resolve(model, { only: provider === undefined ? undefined : agentIdOf(provider) });
    return { provider: found.agent, id: selectionId(found) };
  },
  "x-hostler/resolveTarget"({ target }, { host }) {
    const chat = resolveTarget(host, target);
    return { session: sessionOf(host, chat).uri, chat: chat.uri, isDefaultChat: isDefaultChat(host, chat) };
  },
  "x-hostler/trust"({ folder, trusted }, { host }) {
    const project = projectOf(existingFolder(folder));
    if (trusted !== undefined) setTrusted(host, project, trusted);
    return { folder: project, trusted: isTrusted(host, project) };
  },
  "x-hostler/resumeInbox"({ target }, { host }) {
    host.ledger.transact(() => release(host, resolveTarget(host, target).id));
    return null;
  },
  "x-hostler/task": ({ target }, { host }) => describeTask(host, resolveTask(host, target)),
  "x-hostler/stopTask"({ target }, { host }) {
    const task = resolveTask(host, target);
    stopTask(host, task);
    return describeTask(host, task);
  },
  "x-hostler/extendTask"({ target, limits, allowDelegation, grantLevel }, { host }) {
    const task = resolveTask(host, target);
    extendTask(host, task, { limits, allowDelegation, grantLevel });
    return describeTask(host, task);
  },
};
