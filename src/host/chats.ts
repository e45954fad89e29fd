// The life of a chat.
import { ErrorCode, invalid, ProtocolError } from "../protocol/errors.ts";
import { Meta, type ParentInfo } from "../protocol/extensions.ts";
import { type ChatId, parseTarget, type SessionId } from "../protocol/identity.ts";
import { type ChatState, Status } from "../protocol/state.ts";
import type { Chat } from "../store/records.ts";
import { timestamp } from "./clock.ts";
import { reportDeletion } from "./delegation/notices.ts";
import type { Host } from "./host.ts";
import { chatAt, findChannel, isIdTaken, sessionOf } from "./targets.ts";
import { cancelTurn, runningTurn } from "./turns.ts";

export interface NewChat extends Partial<Pick<ChatState, "title" | "origin" | "interactivity">> {
  uri: string;
  sessionId: SessionId;
  /** The chat whose agent is creating it. */
  parent?: Chat;
  /** The turn in which it does so. The default is its running one, which a stand-in does not have. */
  by?: Pick<ParentInfo, "turnId" | "task">;
  /** The chat of its session whose folder it shares. The default is the one in `origin`, or else the default chat. */
  beside?: Chat;
}

export function addChat(host: Host, wanted: NewChat): Chat {
  const { uri, sessionId, parent, title = "", origin, interactivity } = wanted;
  const beside = wanted.beside ?? (origin && "chat" in origin ? chatAt(host, origin.chat) : undefined);
  const target = parseTarget(uri);
  if (target?.kind !== "chat" || target.session) {
    throw invalid(`A chat's channel has the form ahp-chat:/<uuid>, unlike ${uri}.`);
  }
  if (isIdTaken(host, target.chat)) throw new ProtocolError(ErrorCode.alreadyExists, `${uri} already exists.`);
  const chat: Chat = {
    id: target.chat,
    uri,
    sessionId,
    ancestors: parent ? [...parent.ancestors, parent.id] : [],
    workspace: beside?.workspace,
    conversation: { kind: "new" },
    held: false,
    state: {
      resource: uri,
      title,
      status: Status.idle,
      modifiedAt: timestamp(host.clock),
      origin: origin ?? { kind: "user" },
      interactivity,
      workingDirectories: beside?.state.workingDirectories,
      turns: [],
      _meta: parent && { [Meta.parent]: parentInfo(host, parent, wanted.by) },
    },
  };
  host.ledger.addChat(chat);
  return chat;
}

export function parentInfo(host: Host, parent: Chat, by?: NewChat["by"]): ParentInfo {
  const { turnId, task } = by ?? { turnId: runningTurn(parent).turn.id, task: runningTurn(parent).cause.task };
  return { session: sessionOf(host, parent).uri, chat: parent.uri, turnId, task, depth: parent.ancestors.length + 1 };
}

/** The chats that its agent created are kept. */
export function disposeChat(host: Host, id: ChatId): void {
  const { ledger, store, scheduler } = host;
  if (!ledger.findChat(id)) return; // it went with the chat whose subagent it showed
  ledger.transact(() => {
    for (const subagent of subagentChats(host, ledger.chat(id))) disposeChat(host, subagent.id);
    cancelTurn(host, id);
    reportDeletion(host, id);
    // Their tasks may have been waiting for nothing else.
    for (const { cause } of [...store.inbox.of(id), ...store.assignments.givenBy(id)]) scheduler.announce(cause.task);
    scheduler.wake(id);
    for (const feature of host.features) feature.removingChat?.(ledger.chat(id));
    ledger.removeChat(id);
    ledger.afterCommit(() => {
      host.runners.reset(id);
      host.partlyServed.delete(id);
    });
  });
}

function subagentChats(host: Host, owner: Chat): Chat[] {
  const shown = sessionOf(host, owner).state.chats.filter(
    ({ origin }) => origin?.kind === "tool" && origin.chat === owner.uri,
  );
  return shown.flatMap(({ resource }) => {
    const channel = findChannel(host, resource);
    return channel && "chat" in channel ? [channel.chat] : [];
  });
}
