// Sending messages to a chat, and following its turns.
import type { PendingKind } from "../protocol/actions.ts";
import { EFFORT_KEY, Meta, type TaskTerms } from "../protocol/extensions.ts";
import type { ActiveTurn, ChatState, Message, Turn } from "../protocol/state.ts";
import type { Client } from "./client.ts";
import { newId } from "./new-id.ts";
import type { Subscription } from "./subscription.ts";

export interface PromptOptions {
  /** Any spelling of one of the session's agent's models. */
  model?: string;
  /** The reasoning effort. It needs `model`. */
  effort?: string;
  terms?: TaskTerms;
}

export function userMessage(text: string, { model, effort, terms }: PromptOptions = {}): Message {
  if (effort !== undefined && model === undefined) throw new TypeError("An effort needs a model.");
  const message: Message = { text, origin: { kind: "user" } };
  if (model !== undefined) message.model = { id: model, ...(effort && { config: { [EFFORT_KEY]: effort } }) };
  if (terms) message._meta = { [Meta.terms]: terms };
  return message;
}

/** Resolves with the turn's id once the host has started it. Rejects while another turn runs. */
export async function startTurn(client: Client, chat: string, message: Message): Promise<string> {
  const turnId = newId();
  await client.dispatch(chat, { type: "chat/turnStarted", turnId, startedAt: new Date().toISOString(), message });
  return turnId;
}

/** Resolves with the message's id once it is stored. An idle chat starts on it at once. */
export async function queueMessage(
  client: Client,
  chat: string,
  message: Message,
  kind: PendingKind = "queued",
): Promise<string> {
  const id = newId();
  await client.dispatch(chat, { type: "chat/pendingMessageSet", kind, id, message });
  return id;
}

/** Starts a turn and resolves with it when it has ended, however it ends. */
export async function prompt(
  client: Client,
  chat: Subscription<"chat">,
  text: string,
  options?: PromptOptions,
): Promise<Turn> {
  const turnId = await startTurn(client, chat.uri, userMessage(text, options));
  return chat.until(({ turns }) => turns.findLast(({ id }) => id === turnId));
}

export function cancelTurn(client: Client, chat: string, turn: ActiveTurn): Promise<void> {
  const duration = Date.now() - Date.parse(turn.startedAt);
  return client.dispatch(chat, { type: "chat/turnCancelled", turnId: turn.id, duration });
}

/** The finished turns that are loaded, then the active one. */
export const turnsOf = ({ turns, activeTurn }: ChatState): (Turn | ActiveTurn)[] =>
  activeTurn ? [...turns, activeTurn] : turns;
