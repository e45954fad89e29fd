// What clients read: channel snapshots, older turns and the list of sessions.
import type { ActionOf } from "../protocol/actions.ts";
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { ROOT_CHANNEL } from "../protocol/identity.ts";
import type { ParamsOf, ResultOf, Snapshot } from "../protocol/messages.ts";
import type { ChatState, SessionState, Turn } from "../protocol/state.ts";
import type { Chat, Session } from "../store/records.ts";
import type { ListPosition } from "../store/sessions.ts";
import type { StoredTurn } from "../store/turns.ts";
import type { FeatureChannel } from "./feature.ts";
import type { Host } from "./host.ts";
import { lastModified } from "./ledger/summaries.ts";
import { rootState } from "./root.ts";
import { configSchema, folderKeyIn } from "./session-config.ts";
import { findChannel } from "./targets.ts";

const TURNS_PER_PAGE = 50;

type TurnPage = { turns: Turn[]; turnsNextCursor?: string };

export function snapshot(host: Host, resource: string, lastTurns?: number): Snapshot {
  return { resource, state: stateOf(host, resource, lastTurns), fromSeq: host.ledger.serverSeq };
}

export function channelExists(host: Host, uri: string): boolean {
  return uri === ROOT_CHANNEL || Boolean(findChannel(host, uri) ?? featureChannel(host, uri));
}

export function featureChannel(host: Host, uri: string): FeatureChannel | undefined {
  for (const feature of host.features) {
    const channel = feature.channel?.(uri);
    if (channel) return channel;
  }
  return undefined;
}

/** The page goes to the asking client alone: the others hold different parts of the history. */
export function fetchTurns(host: Host, chat: Chat, cursor: string | undefined, clientId: string): void {
  const page = olderTurns(host, chat, cursor);
  host.ledger.publish({ channel: chat.uri, action: { type: "chat/turnsLoaded", ...page } }, clientId);
}

export function olderTurns(host: Host, chat: Chat, cursor: string | undefined): TurnPage {
  return pageOf(host, chat, TURNS_PER_PAGE, ordinalIn(cursor));
}

export const cursorBefore = (ordinal: number): string => `turns-before-${ordinal}`;

export function ordinalIn(cursor: string | undefined): number | undefined {
  if (cursor === undefined) return undefined;
  const before = /^turns-before-(\d{1,15})$/.exec(cursor)?.[1];
  if (before === undefined) throw invalid("That cursor did not come from this chat.");
  return Number(before);
}

/** The action that loads every turn from `ordinal` on. */
export function turnsFrom(host: Host, chat: Chat, ordinal: number): ActionOf<"chat/turnsLoaded"> {
  return {
    type: "chat/turnsLoaded",
    ...withCursor(host.store.turns.page(chat.id, (chat.latest?.ordinal ?? 0) + 1 - ordinal)),
  };
}

export function listSessions(host: Host, { limit, cursor }: ParamsOf<"listSessions">): ResultOf<"listSessions"> {
  const found = host.store.sessions.page(limit === undefined ? -1 : limit + 1, parseListCursor(cursor));
  const sessions = found.slice(0, limit);
  const last = sessions.at(-1);
  return {
    items: sessions.map((session) => host.ledger.summarize(session)),
    nextCursor: last && found.length > sessions.length ? listCursor(last) : undefined,
  };
}

export const listPosition = (session: Session): ListPosition => ({
  modifiedMs: Date.parse(lastModified(session)),
  id: session.id,
});

export function listCursor(session: Session): string {
  const { modifiedMs, id } = listPosition(session);
  return `after-${modifiedMs}-${id}`;
}

export function parseListCursor(cursor: string | undefined): ListPosition | undefined {
  if (cursor === undefined) return undefined;
  const [, modifiedMs, id] = /^after-(\d{1,16})-(.+)$/.exec(cursor) ?? [];
  if (!id) throw invalid("That cursor did not come from this list. Start again without one.");
  return { modifiedMs: Number(modifiedMs), id };
}

function stateOf(host: Host, uri: string, lastTurns: number | undefined): Snapshot["state"] {
  if (uri === ROOT_CHANNEL) return rootState(host);
  const relayed = host.fleet?.relay.channel(uri);
  if (relayed) return relayed.state(lastTurns);
  const channel = findChannel(host, uri);
  if (channel) {
    return "session" in channel ? sessionState(host, channel.session) : chatState(host, channel.chat, lastTurns);
  }
  const state = featureChannel(host, uri)?.state();
  if (!state) throw new ProtocolError(ErrorCode.sessionNotFound, `There is no channel ${uri}.`);
  return state;
}

function sessionState(host: Host, session: Session): SessionState {
  const { agent, state } = session;
  return {
    ...host.features.reduce((all, feature) => ({ ...all, ...feature.sessionState?.(session) }), state),
    config: { schema: configSchema(folderKeyIn(state.config?.values)), values: state.config?.values ?? {} },
    // A session outlives the removal of its agent from the settings, and stays readable.
    serverTools: host.catalog.has(agent) ? host.tools.definitions(host.catalog.agent(agent)) : [],
  };
}

function chatState(host: Host, chat: Chat, lastTurns: number | undefined): ChatState {
  const page = pageOf(host, chat, lastTurns);
  if (page.turnsNextCursor) host.partlyServed.add(chat.id);
  host.handOvers.opened(chat);
  return host.features.reduce((all, feature) => ({ ...all, ...feature.chatState?.(chat) }), { ...chat.state, ...page });
}

function pageOf(host: Host, chat: Chat, limit?: number, before?: number): TurnPage {
  // Never none: a client needs the last turn to resume it.
  return withCursor(host.store.turns.boundedPage(chat.id, limit, before));
}

function withCursor(page: StoredTurn[]): TurnPage {
  const oldest = page[0]?.ordinal;
  return { turns: page.map(({ turn }) => turn), turnsNextCursor: oldest ? cursorBefore(oldest) : undefined };
}
