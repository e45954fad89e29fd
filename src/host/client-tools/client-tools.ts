import type { HostToolResult } from "../../agents/agent.ts";
import type { ActionOf, ActionOrigin } from "../../protocol/actions.ts";
import { invalid } from "../../protocol/errors.ts";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import { MAX_CLIENT_CALL_MINUTES } from "../../protocol/limits.ts";
import type { ToolCall } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import { deferred } from "../deferred.ts";
import type { Host } from "../host.ts";
import { chatAt } from "../targets.ts";
import { findCall, type ToolCard } from "../tool-card.ts";
import { compactContent, compactResult, resultForAgent } from "./results.ts";

interface CallId {
  turnId: string;
  toolCallId: string;
}

/**
 * The tool calls that clients carry out. Who owns a call and how far it has got are in the chat's state,
 * so all that is kept here is which agents wait for a result.
 */
export class ClientTools {
  readonly #host: Host;
  readonly #waiting = new Map<ToolCard, (outcome: HostToolResult) => void>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Resolves once the call has ended, in whatever way. */
  outcomeOf(card: ToolCard): Promise<HostToolResult> {
    const { ledger, clock } = this.#host;
    const outcome = deferred<HostToolResult>();
    const stopTimer = clock.after(MAX_CLIENT_CALL_MINUTES * 60_000, () => {
      if (card.current()?.status !== "running") return;
      const reason = `The client gave no result within ${MAX_CLIENT_CALL_MINUTES} minutes.`;
      ledger.guarded(() => this.#fail(card.chatId, { turnId: card.turnId, toolCallId: card.id }, reason));
    });
    this.#waiting.set(card, outcome.resolve);
    this.review(ledger.chat(card.chatId).sessionId);
    this.#deliver();
    return outcome.promise.finally(stopTimer);
  }

  report(chat: Chat, action: ActionOf<"chat/toolCallContentChanged">, origin: ActionOrigin): void {
    if (ownCall(chat, action, origin).status !== "running") {
      throw invalid(`Tool call ${action.toolCallId} is not running.`);
    }
    const content = compactContent(this.#host, chat.sessionId, action.content);
    this.#host.ledger.applyToChat(chat.id, { ...action, content }, origin);
  }

  /** The owner may end a call that still awaits confirmation: VS Code does, for a chat that it is not showing. */
  complete(chat: Chat, action: ActionOf<"chat/toolCallComplete">, origin: ActionOrigin): void {
    if (!isOpen(ownCall(chat, action, origin))) throw invalid(`Tool call ${action.toolCallId} has already ended.`);
    this.#end(chat.id, { ...action, result: compactResult(this.#host, chat.sessionId, action.result) }, origin);
  }

  confirmResult(chat: Chat, action: ActionOf<"chat/toolCallResultConfirmed">, origin: ActionOrigin): void {
    if (findCall(chat, action.turnId, action.toolCallId)?.status !== "pending-result-confirmation") {
      throw invalid(`The result of tool call ${action.toolCallId} does not await confirmation.`);
    }
    this.#end(chat.id, action, origin);
  }

  /**
   * VS Code may deny a call of its own that the host has already let run, and then sends no result.
   * Returns false unless the action is such a denial.
   */
  takeLateDenial(chat: Chat, action: ActionOf<"chat/toolCallConfirmed">, origin: ActionOrigin): boolean {
    const call = findCall(chat, action.turnId, action.toolCallId);
    if (call?.status !== "running" || ownerOf(call) !== origin.clientId || action.approved) return false;
    const rejectionReason = "The call was already running, so it has failed instead.";
    this.#host.ledger.publish({ channel: chat.uri, action, origin, rejectionReason }, origin.clientId);
    this.#fail(chat.id, action, "The user stopped this call in their client.");
    return true;
  }

  /** Fails the session's calls whose client has left or has withdrawn the tool. */
  review(session: SessionId): void {
    const { inputNeeded = [], activeClients } = this.#host.ledger.session(session).state;
    for (const need of inputNeeded) {
      if (need.kind === "chatInput" || !ownerOf(need.toolCall) || !isOpen(need.toolCall)) continue;
      const { toolCallId, toolName } = need.toolCall;
      const owner = activeClients.find(({ clientId }) => clientId === ownerOf(need.toolCall));
      if (owner?.tools.some(({ name }) => name === toolName)) continue;
      const reason = `The client ${owner ? "withdrew" : "left without finishing"} ${toolName}, which may have run in part.`;
      this.#fail(chatAt(this.#host, need.chat).id, { turnId: need.turnId, toolCallId }, reason);
    }
  }

  /** For when the turn has ended. */
  withdraw(chat: ChatId): void {
    for (const card of this.#waiting.keys()) {
      if (card.chatId === chat) this.#settle(card, { ok: false, text: "The turn ended before the client answered." });
    }
  }

  #fail(chat: ChatId, { turnId, toolCallId }: CallId, message: string): void {
    const result = { success: false, pastTenseMessage: message, error: { message } };
    this.#end(chat, { type: "chat/toolCallComplete", turnId, toolCallId, result });
  }

  #end(
    chat: ChatId,
    action: ActionOf<"chat/toolCallComplete" | "chat/toolCallResultConfirmed">,
    origin?: ActionOrigin,
  ): void {
    const { ledger, scheduler, confirmations } = this.#host;
    ledger.transact(() => {
      ledger.applyToChat(chat, action, origin);
      scheduler.wakeTurn(chat);
      ledger.afterCommit(() => {
        // If it was still being asked about, the pipeline goes on, and finds the result.
        confirmations.withdraw(chat, action.toolCallId, { allowed: true });
        this.#deliver();
      });
    });
  }

  #deliver(): void {
    for (const card of this.#waiting.keys()) {
      const call = card.current();
      if (call?.status === "completed") this.#settle(card, resultForAgent(this.#host, call));
      if (call?.status === "cancelled") this.#settle(card, { ok: false, text: "The user withheld the tool's result." });
    }
  }

  #settle(card: ToolCard, outcome: HostToolResult): void {
    this.#waiting.get(card)?.(outcome);
    this.#waiting.delete(card);
  }
}

const ownerOf = ({ contributor }: ToolCall) => (contributor?.kind === "client" ? contributor.clientId : undefined);

const isOpen = ({ status }: ToolCall): boolean => status === "running" || status === "pending-confirmation";

function ownCall(chat: Chat, { turnId, toolCallId }: CallId, { clientId }: ActionOrigin): ToolCall {
  const call = findCall(chat, turnId, toolCallId);
  if (!call) throw invalid(`The running turn has no tool call ${toolCallId}.`);
  if (ownerOf(call) !== clientId) throw invalid(`Tool call ${toolCallId} does not belong to this client.`);
  return call;
}
