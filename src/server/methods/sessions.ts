import { agentIdOf } from "../../agents/agent-id.ts";
import { createChatFor, createSessionFor, disposeChatAt } from "../../host/dispatch/lifecycle.ts";
import { resolveSessionConfig } from "../../host/session-config.ts";
import { disposeSession } from "../../host/sessions.ts";
import { fetchTurns, listSessions } from "../../host/snapshots.ts";
import { chatAt, sessionAt } from "../../host/targets.ts";
import type { Handlers } from "./handlers.ts";

type SessionMethod =
  | "subscribe"
  | "listSessions"
  | "resolveSessionConfig"
  | "sessionConfigCompletions"
  | "createSession"
  | "disposeSession"
  | "createChat"
  | "disposeChat"
  | "fetchTurns";

export const SESSION_HANDLERS: Handlers<SessionMethod> = {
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
  sessionConfigCompletions: () => ({ items: [] }),
};
