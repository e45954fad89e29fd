// Keeps the chats that are not offered out of what any machine may list.
import { createHash } from "node:crypto";
import { withoutPath } from "../host/delegation/limits.ts";
import { findChannel, sessionOf } from "../host/targets.ts";
import { type LimitReached, Meta } from "../protocol/extensions.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { Chat } from "../store/records.ts";
import type { ChatCard, SessionCard } from "./cards.ts";
import type { Fleet } from "./fleet.ts";
import { uriOn } from "./stand-in-records.ts";

/** The card, less the ids and titles of private chats. A lineage keeps its length, by which depth is counted. */
export function withoutPrivateChats(fleet: Fleet, card: SessionCard): SessionCard {
  const [main, ...peers] = card.chats;
  const shown = (chat: ChatCard): ChatCard => ({
    ...chat,
    ancestors: chat.ancestors.map((id) => {
      const ancestor = fleet.host.ledger.findChat(id);
      return ancestor && !isPublic(fleet, ancestor) ? aliasOf(id) : id;
    }),
    origin: chat.origin && "chat" in chat.origin && !isPublicChat(fleet, chat.origin.chat) ? undefined : chat.origin,
    _meta: shownMeta(fleet, chat._meta),
  });
  return { ...card, chats: [shown(main), ...peers.map(shown)], _meta: shownMeta(fleet, card._meta) };
}

/** Whether there is a chat with that URI, and its machine offers it. */
function isPublicChat(fleet: Fleet, uri: string): boolean {
  const found = findChannel(fleet.host, uri);
  return found !== undefined && "chat" in found && isPublic(fleet, found.chat);
}

/** A stand-in goes by its project, since a letter can bring it before the board lists it. */
export function isPublic({ host, offers, directory }: Fleet, chat: Chat): boolean {
  const { machine } = chat;
  if (machine === undefined) return offers.allows(chat, "read");
  const { project } = sessionOf(host, chat).state;
  return directory.cards.get(machine)?.projects.some(({ path }) => uriOn(machine, path) === project?.uri) ?? false;
}

function shownMeta(fleet: Fleet, meta: SessionCard["_meta"]): SessionCard["_meta"] {
  if (!meta) return undefined;
  const { [Meta.parent]: parent, [Meta.limit]: limit } = meta;
  return {
    ...meta,
    [Meta.parent]: parent && isPublicChat(fleet, parent.chat) ? parent : undefined,
    [Meta.limit]: publicLimit(limit),
  };
}

export const publicLimit = (reached: LimitReached | undefined): LimitReached | undefined =>
  reached && { ...reached, message: withoutPath(reached.message) };

/** The same on every machine, so that the chats of one tree still share a root. */
export const aliasOf = (id: ChatId): ChatId => createHash("sha256").update(id).digest("hex").slice(0, 32) as ChatId;
