import { agentIdOf } from "../../agents/agent-id.ts";
import { completeSessionConfig, resolveSessionConfig } from "../../host/config-choices.ts";
import { clearDamage } from "../../host/damage.ts";
import { createChatFor, createSessionFor, disposeChatAt } from "../../host/dispatch/lifecycle.ts";
import type { Host } from "../../host/host.ts";
import { disposeSession } from "../../host/sessions.ts";
import { fetchTurns, listSessions } from "../../host/snapshots.ts";
import { chatAt, sessionAt } from "../../host/targets.ts";
import { Meta } from "../../protocol/extensions.ts";
import type { ResultOf } from "../../protocol/messages.ts";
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
  resolveSessionConfig(params, { host, peer }) {
    if (params.provider !== undefined) host.catalog.agent(agentIdOf(params.provider));
    return resolveSessionConfig(host, peer, params);
  },
  async createSession(params, { host, peer }) {
    await createSessionFor(host, peer, params);
    return null;
  },
  disposeSession: ({ channel }, { host }) =>
    withSavedWork(host, channel, () => {
      const session = sessionAt(host, channel);
      const worktrees = host.worktrees.usedBy(session.id);
      disposeSession(host, session);
      return worktrees;
    }),
  async createChat(params, { host, peer }) {
    await createChatFor(host, peer, params);
    return null;
  },
  disposeChat: ({ channel }, { host }) =>
    withSavedWork(host, channel, () => {
      const worktrees = host.worktrees.usedBy(chatAt(host, channel).sessionId);
      disposeChatAt(host, channel);
      return worktrees;
    }),
  fetchTurns({ channel, cursor }, { host, peer }) {
    fetchTurns(host, chatAt(host, channel), cursor, peer.clientId);
    return {};
  },
  sessionConfigCompletions: async (params, { host, peer }) => ({
    items: await completeSessionConfig(host, peer, params),
  }),
};

/** Answers once the worktrees that `dispose` names have been saved and the text erased, and says where the work is. */
async function withSavedWork(
  host: Host,
  channel: string,
  dispose: () => string[],
): Promise<ResultOf<"disposeSession">> {
  const worktrees = host.ledger.transactDurably(() => [...clearDamage(host, channel), ...dispose()]);
  const [savedWork] = await Promise.all([host.worktrees.outcome(worktrees), host.erasure.settled()]);
  return savedWork ? { _meta: { [Meta.savedWork]: savedWork } } : null;
}
