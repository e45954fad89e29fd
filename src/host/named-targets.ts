// What a person may call a session. Agents' tools use `resolveTarget`, so that they cannot probe titles.
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { type ChatId, parseTarget, SHORT_ID_LENGTH } from "../protocol/identity.ts";
import type { Chat } from "../store/records.ts";
import type { Host } from "./host.ts";
import { findTarget, resolveTarget, SHORTEST_PREFIX, titleOf } from "./targets.ts";
import { clip } from "./text.ts";

const MAX_CANDIDATES = 8;

/** Takes a whole title too. A part of one is only a hint, since a command may delete what it finds. */
export function resolveNamed(host: Host, spelling: string): Chat {
  const target = parseTarget(spelling);
  const exact = target && findTarget(host, target);
  if (exact) return exact;

  const prefix = target?.kind === "id" ? target.id : "";
  const byId = prefix.length < SHORTEST_PREFIX ? [] : host.store.chats.withIdPrefix(prefix, MAX_CANDIDATES + 1);
  const wanted = comparable(spelling);
  // Less of an id than lists show, such as "2024" or "cafe", could as well be a title.
  const isSurelyId = byId.length > 0 && prefix.length >= SHORT_ID_LENGTH;
  const similar =
    isSurelyId || !wanted ? [] : host.store.sessions.titles().filter(({ title }) => comparable(title).includes(wanted));
  const byTitle = similar.filter(({ title }) => comparable(title) === wanted).map(({ chat }) => chat);

  const found = [...new Set([...byId, ...byTitle])];
  const quoted = `"${clip(spelling, 200)}"`;
  if (found.length > 1) {
    throw invalid(`Several sessions or chats go by ${quoted}. Give one's id: ${list(host, found)}.`);
  }
  if (found[0]) return host.ledger.chat(found[0]);
  if (similar.length === 0) return resolveTarget(host, spelling);
  const hints = list(
    host,
    similar.map(({ chat }) => chat),
  );
  throw new ProtocolError(ErrorCode.sessionNotFound, `There is no session or chat ${quoted}. Did you mean ${hints}?`);
}

const comparable = (title: string): string => title.normalize().toLowerCase().replace(/\s+/g, " ").trim();

function list(host: Host, chatIds: ChatId[]): string {
  const shown = chatIds.slice(0, MAX_CANDIDATES).map((id) => {
    const chat = host.ledger.chat(id);
    const fullId = host.ledger.session(chat.sessionId).defaultChat === id ? chat.sessionId : id;
    const start = fullId.slice(0, SHORT_ID_LENGTH);
    const isUnique = host.store.chats.withIdPrefix(start, 2).length === 1;
    return `${isUnique ? start : fullId} "${clip(titleOf(host, chat), 60)}"`;
  });
  return [...shown, ...(chatIds.length > MAX_CANDIDATES ? ["or one of more"] : [])].join(", ");
}
