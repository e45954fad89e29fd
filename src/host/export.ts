// What a client reads to export conversations: which chats there are, and then the turns of each.
import { Meta, type ParentInfo } from "../protocol/extensions.ts";
import type { ChatId, SessionId } from "../protocol/identity.ts";
import type { ResultOf } from "../protocol/messages.ts";
import type { SessionOutline } from "../protocol/requests/history.ts";
import { MEGABYTE } from "../protocol/sizes.ts";
import type { Chat } from "../store/records.ts";
import type { Host } from "./host.ts";
import { isDefaultChat, titleOf } from "./targets.ts";

const PAGE_TURNS = 50;

/** Parents come before their children. */
export function outline(host: Host, target: Chat, withDescendants: boolean): SessionOutline[] {
  const { ledger, store } = host;
  const ids = new Set<ChatId>([target.id]);
  const sessions = new Map<SessionId, SessionOutline>();
  // What is added to the set on the way is visited too.
  for (const id of ids) {
    const chat = ledger.chat(id);
    const isDefault = isDefaultChat(host, chat);
    if (isDefault) for (const peer of store.chats.inSession(chat.sessionId)) ids.add(peer);
    if (withDescendants) for (const descendant of store.chats.descendants(chat)) ids.add(descendant);

    const session = sessions.get(chat.sessionId) ?? outlineOf(host, chat.sessionId);
    sessions.set(chat.sessionId, session);
    session.chats.push({
      chat: chat.uri,
      title: titleOf(host, chat),
      isDefaultChat: isDefault,
      origin: chat.state.origin,
      parent: (chat.state._meta?.[Meta.parent] as ParentInfo | undefined)?.chat,
    });
  }
  return [...sessions.values()];
}

function outlineOf(host: Host, id: SessionId): SessionOutline {
  const { uri, state, agent, project, cwd, createdAt } = host.ledger.session(id);
  return { session: uri, title: state.title, agent, project, folder: cwd, createdAt, chats: [] };
}

/** About a megabyte of turns, and always at least one if there is any. */
export function turnsPage(host: Host, { id, latest, state }: Chat, from: number): ResultOf<"x-hostler/turns"> {
  const turns = [];
  let characters = 0;
  for (let ordinal = from; latest && ordinal <= latest.ordinal; ordinal++) {
    if (turns.length === PAGE_TURNS || characters > MEGABYTE) return { turns, next: ordinal };
    const turn = (ordinal === latest.ordinal && state.activeTurn) || host.store.turns.at(id, ordinal);
    if (!turn) continue;
    turns.push(turn);
    characters += JSON.stringify(turn).length;
  }
  return { turns };
}
