// Naming and deleting a session or chat whose records cannot be read.
import { type ChatId, chatUri, parseTarget, type SessionId, sessionUri } from "../protocol/identity.ts";
import type { ResultOf } from "../protocol/messages.ts";
import { Status } from "../protocol/state.ts";
import type { Chat, Session } from "../store/records.ts";
import { timestamp } from "./clock.ts";
import type { Host } from "./host.ts";
import { saveSession } from "./ledger/durable.ts";

/** Goes by ids alone. Absent unless the spelling fits exactly one chat. */
export function resolveDamaged({ store }: Host, spelling: string): ResultOf<"x-hostler/resolveTarget"> | undefined {
  const target = parseTarget(spelling);
  if (!target) return undefined;
  const id = target.kind === "id" ? target.id : target.kind === "chat" ? target.chat : target.session;
  const [chat, other] = store.chats.withIdPrefix(id, 2);
  const names = chat && !other && store.damage.namesOf(chat);
  if (!names) return undefined;
  return {
    session: names.sessionUri ?? sessionUri(names.sessionId),
    chat: names.chatUri ?? chatUri(chat),
    isDefaultChat: chat === names.defaultChat,
  };
}

/**
 * Drops or blanks the damaged records behind a channel, so that it can be deleted as any other is. Call it first in
 * the transaction that deletes it. Returns the worktrees that only such a record can have named, which go too.
 */
export function clearDamage(host: Host, channel: string): string[] {
  const { store } = host;
  const target = parseTarget(channel);
  if (!target || target.kind === "id") return [];
  let hasBlanked = false;
  for (const id of target.kind === "chat" ? [target.chat] : store.chats.inSession(target.session)) {
    const names = store.damage.namesOf(id);
    if (!names) continue;
    store.damage.dropRowsOf(id);
    if (!names.chatUri) store.chats.save(blankChat(host, id, names.sessionId));
    if (!names.sessionUri && target.kind === "session") {
      saveSession(store, blankSession(host, target.session, channel, names.defaultChat));
    }
    hasBlanked ||= !names.chatUri || !names.sessionUri;
  }
  // While another record is damaged, a worktree that seems to be nobody's may be that one's.
  if (!hasBlanked || store.damage.anySessionOrChat()) return [];
  const unused = store.sites.onDisk().filter((path) => store.chats.workingIn(path).length === 0);
  for (const path of unused) host.worktrees.review(path);
  return unused;
}

const blankChat = ({ store, clock }: Host, id: ChatId, sessionId: SessionId): Chat => ({
  id,
  uri: chatUri(id),
  sessionId,
  ancestors: [],
  conversation: { kind: "new" },
  held: true,
  latest: store.turns.originsFrom(id, 0).at(-1),
  state: { resource: chatUri(id), title: "", status: Status.idle, modifiedAt: timestamp(clock), turns: [] },
});

const blankSession = ({ options, clock }: Host, id: SessionId, uri: string, defaultChat: ChatId): Session => ({
  id,
  uri,
  agent: options.defaultAgent(),
  cwd: options.scratchFolder(),
  project: options.scratchFolder(),
  createdAt: timestamp(clock),
  defaultChat,
  listed: true,
  allowed: [],
  state: { provider: "", title: "", status: Status.idle, lifecycle: "ready", chats: [], activeClients: [] },
});
