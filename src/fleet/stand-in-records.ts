// From a card to the records that stand in for another machine's session.
import { Meta } from "../protocol/extensions.ts";
import { type ChatId, parseTarget, type SessionId } from "../protocol/identity.ts";
import { invalid } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/state.ts";
import type { Chat, Session } from "../store/records.ts";
import type { ChatCard, SessionCard } from "./cards.ts";

/** It is not absolute, so it never names a folder of this machine's, whatever the other one says. */
export const pathOn = (machine: string, path: string): string => `@${machine}:${path}`;

export const uriOn = (machine: string, path: string): string =>
  `file://${machine}/${path.split(/[\\/]/).filter(Boolean).map(encoded).join("/")}`;

export function machineOfStandIn({ machine, uri }: Chat): string {
  if (machine === undefined) throw new Error(`${uri} is no stand-in.`);
  return machine;
}

export function sessionIdOf({ uri }: SessionCard): SessionId {
  const target = parseTarget(uri);
  if (target?.kind !== "session") throw invalid(`${uri} is not the URI of a session.`);
  return target.session;
}

export function chatIdOf({ uri }: ChatCard): ChatId {
  const target = parseTarget(uri);
  if (target?.kind !== "chat" || target.session) throw invalid(`${uri} is not the URI of a chat.`);
  return target.chat;
}

/** `old` supplies what the card does not tell. */
export function standInSession(machine: string, card: SessionCard, localProject?: string, old?: Session): Session {
  const { uri, agent, createdAt, remote, title, status, level, isolation, hasEdits, pullRequest } = card;
  const name = card.project.split(/[\\/]/).at(-1);
  return {
    id: sessionIdOf(card),
    uri,
    machine,
    remote,
    agent,
    cwd: pathOn(machine, card.cwd),
    project: localProject ?? pathOn(machine, card.project),
    createdAt,
    defaultChat: chatIdOf(card.chats[0]),
    listed: old?.listed ?? false,
    allowed: [],
    hasEdits,
    pullRequest,
    state: {
      provider: agent,
      title,
      status,
      lifecycle: "ready",
      // VS Code groups sessions under this name, and has no other place for the machine.
      project: { uri: uriOn(machine, card.project), displayName: `${name} (${machine})` },
      workingDirectories: [uriOn(machine, card.cwd)],
      chats: old?.state.chats ?? [],
      defaultChat: card.chats[0].uri,
      activeClients: [],
      config: {
        schema: { type: "object", properties: {} },
        values: { permissionLevel: level, permissionMode: level, isolation },
      },
      _meta: { ...withKnownParent(card._meta, old), [Meta.machine]: { name: machine, isReachable: true } },
    },
  };
}

export function standInChat(machine: string, sessionId: SessionId, card: ChatCard, old?: Chat): Chat {
  const { uri, ancestors, model, changes, ...shown } = card;
  return {
    ...old,
    id: chatIdOf(card),
    uri,
    machine,
    sessionId,
    // The store has filed it under the first of them.
    ancestors: old?.ancestors ?? ancestors,
    model: model === undefined ? undefined : { id: model },
    changes,
    conversation: { kind: "new" },
    held: old?.held ?? false,
    state: { ...shown, resource: uri, turns: [], _meta: withKnownParent(card._meta, old) },
  };
}

/** The board leaves out a parent that is private, of which this host may know all the same. */
function withKnownParent(meta: SessionCard["_meta"], old: Session | Chat | undefined): JsonObject | undefined {
  const parent = old?.state._meta?.[Meta.parent];
  return parent ? { ...meta, [Meta.parent]: parent } : meta;
}

/** Through UTF-8, since half a surrogate pair cannot be encoded. */
const encoded = (name: string): string => encodeURIComponent(Buffer.from(name).toString());
