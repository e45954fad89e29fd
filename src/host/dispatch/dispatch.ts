// A client's action is applied and echoed, or rejected to its sender alone. Never both, and never neither.
import type { ActionOrigin } from "../../protocol/actions.ts";
import { invalid, ProtocolError } from "../../protocol/errors.ts";
import { ROOT_CHANNEL } from "../../protocol/identity.ts";
import { type ClientAction, parseClientAction } from "../../protocol/schemas/index.ts";
import type { Host } from "../host.ts";
import { renameChat } from "../labels.ts";
import { channelExists, featureChannel } from "../snapshots.ts";
import { chatAt, findChannel } from "../targets.ts";
import { applyChatAction, isChatAction } from "./chat-actions.ts";
import { withResolvedModel } from "./person-message.ts";
import { applySessionAction, checkTitle, isSessionAction } from "./session-actions.ts";

/** Like a message, these come at a person's pace, and to find one undone after a power cut would be a surprise. */
const DECISIONS = new Set<ClientAction["type"]>([
  "chat/toolCallConfirmed",
  "chat/toolCallResultConfirmed",
  "chat/inputCompleted",
  "chat/turnCancelled",
  "chat/turnResume",
  "chat/truncated",
  "chat/pendingMessageRemoved",
  "chat/queuedMessagesReordered",
  "session/configChanged",
]);

/** These depend on which turn is a chat's last, so any that were added in its runtime's own CLI come first. */
const AFTER_LAST_TURN = new Set<ClientAction["type"]>(["chat/turnStarted", "chat/turnResume", "chat/truncated"]);

export interface Client {
  clientId: string;
  /** From its `clientInfo`. */
  name?: string;
}

export interface Dispatched {
  origin: ActionOrigin;
  client: Client;
}

export async function dispatch(
  host: Host,
  client: Client,
  { channel, clientSeq, action: raw }: { channel: string; clientSeq: number; action: unknown },
): Promise<void> {
  if (!channelExists(host, channel)) return;
  const origin = { clientId: client.clientId, clientSeq };
  try {
    const other = featureChannel(host, channel);
    if (other && "prepare" in other) return host.ledger.transactDurably(await other.prepare(raw, { origin, client }));
    if (other) return host.ledger.transact(() => other.dispatch(raw, { origin, client }));
    let action = parseClientAction(raw);
    // The only steps that may wait. All that depends on state is checked after them.
    if ("message" in action && action.message.model) {
      action = { ...action, message: await withResolvedModel(host, chatAt(host, channel), action.message) };
    }
    const target = AFTER_LAST_TURN.has(action.type) ? findChannel(host, channel) : undefined;
    if (target && "chat" in target && target.chat.handOver) await host.handOvers.takeBack(target.chat.id);
    const work = () => apply(host, channel, action, { origin, client });
    if ("message" in action || DECISIONS.has(action.type)) host.ledger.transactDurably(work);
    else host.ledger.transact(work);
  } catch (error) {
    if (!(error instanceof ProtocolError)) host.log.error({ err: error, channel }, "an action failed");
    const rejectionReason =
      error instanceof ProtocolError ? error.message : "The host could not apply this action. Its log says why.";
    host.ledger.publish({ channel, action: raw ?? {}, origin, rejectionReason }, client.clientId);
  }
}

function apply(host: Host, channel: string, action: ClientAction, from: Dispatched): void {
  const { origin } = from;
  // Every VS Code window pushes its settings, approval rules among them. They change nothing here.
  if (channel === ROOT_CHANNEL && action.type === "root/configChanged") {
    return host.ledger.publish({ channel, action, origin }, origin.clientId);
  }
  const target = findChannel(host, channel);
  if (target && "session" in target && isSessionAction(action)) {
    return applySessionAction(host, target.session, action, from);
  }
  if (target && "chat" in target) {
    if (isChatAction(action)) return applyChatAction(host, target.chat, action, from);
    // AHP has no chat action for a title, so this one is taken on a chat's channel too.
    if (action.type === "session/titleChanged") {
      renameChat(host, target.chat, checkTitle(action.title));
      return host.ledger.publish({ channel, action, origin }, origin.clientId);
    }
  }
  throw invalid(`${action.type} does not belong on the channel ${channel}.`);
}
