import type { PermissionDecision } from "../agents/agent.ts";
import type { ActionOf, ActionOrigin } from "../protocol/actions.ts";
import { invalid } from "../protocol/errors.ts";
import { Choice } from "../protocol/extensions.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { ConfirmationOption, Message, Text } from "../protocol/state.ts";
import { plainText } from "../protocol/turns.ts";
import type { Chat } from "../store/records.ts";
import { deferred } from "./deferred.ts";
import type { Intent } from "./delegation/authority.ts";
import type { Host } from "./host.ts";
import type { ToolCard } from "./tool-card.ts";

const UNANSWERED: PermissionDecision = { allowed: false, reason: "The turn ended before anyone answered." };

/** A way to allow more than one call. `grant` stores the allowance. */
export interface WiderChoice {
  id: typeof Choice.allowSession | typeof Choice.allowTask;
  label: string;
  grant(): void;
}

export interface ConfirmationRequest {
  title: string;
  /** All that the person needs to decide. */
  details: Text;
  wider: WiderChoice[];
  /** What a host tool is about to do beyond its own chat. Another machine may allow only what is on offer to it. */
  reach?: Intent[] | "unbounded";
  /** Whether something granted since has made the question needless. */
  isAllowed(): boolean;
}

interface Pending {
  card: ToolCard;
  request: ConfirmationRequest;
  decide(decision: PermissionDecision): void;
}

/** The tool calls that wait for a person. They last only as long as their turns, so none is stored here. */
export class Confirmations {
  readonly #host: Host;
  readonly #pending = new Set<Pending>();

  constructor(host: Host) {
    this.#host = host;
  }

  ask(card: ToolCard, request: ConfirmationRequest): Promise<PermissionDecision> {
    const { ledger, scheduler } = this.#host;
    const decision = deferred<PermissionDecision>();
    const options: ConfirmationOption[] = [
      { id: Choice.allowOnce, label: "Allow", kind: "approve" },
      ...request.wider.map(({ id, label }) => ({ id, label, kind: "approve" as const, group: 1 })),
      { id: Choice.deny, label: "Deny", kind: "deny", group: 2 },
    ];
    ledger.transact(() => {
      card.prompt(request.title, request.details, options);
      scheduler.wakeTurn(card.chatId);
      ledger.afterCommit(() => this.#pending.add({ card, request, decide: decision.resolve }));
    });
    return decision.promise;
  }

  answer(chat: Chat, action: ActionOf<"chat/toolCallConfirmed">, origin: ActionOrigin): void {
    const { turnId, toolCallId, approved, selectedOptionId } = action;
    const pending = [...this.#pending].find(
      ({ card }) => card.chatId === chat.id && card.turnId === turnId && card.id === toolCallId,
    );
    const call = pending?.card.current();
    if (!pending || call?.status !== "pending-confirmation") {
      throw invalid(`No tool call ${toolCallId} awaits confirmation.`);
    }
    const option = call.options?.find(({ id }) => id === selectedOptionId);
    if (selectedOptionId !== undefined && option?.kind !== (approved ? "approve" : "deny")) {
      throw invalid(`"${selectedOptionId}" is not one of the ways to ${approved ? "allow" : "deny"} this call.`);
    }
    if (action.approved && action.editedToolInput !== undefined && action.editedToolInput !== call.toolInput) {
      throw invalid("This call's input cannot be edited. Deny it, and say what to do instead.");
    }
    this.#host.ledger.applyToChat(chat.id, action, origin);
    pending.request.wider.find(({ id }) => id === selectedOptionId)?.grant();
    this.#decide(pending, action.approved ? { allowed: true } : { allowed: false, reason: denial(action) });
    this.review();
  }

  requestFor(chat: ChatId, toolCallId: string): ConfirmationRequest | undefined {
    return [...this.#pending].find(({ card }) => card.chatId === chat && card.id === toolCallId)?.request;
  }

  /** Lets through the calls that a new allowance or level covers, so that a fan-out of ten asks once. */
  review(): void {
    for (const pending of this.#pending) {
      if (pending.card.current()?.status !== "pending-confirmation" || !pending.request.isAllowed()) continue;
      pending.card.allowBySetting();
      this.#decide(pending, { allowed: true });
    }
  }

  /** For when the turn has ended, or one call has ended without an answer. */
  withdraw(chat: ChatId, toolCallId?: string, decision = UNANSWERED): void {
    for (const pending of this.#pending) {
      if (pending.card.chatId !== chat || (toolCallId !== undefined && pending.card.id !== toolCallId)) continue;
      this.#pending.delete(pending);
      pending.decide(decision);
    }
  }

  #decide(pending: Pending, decision: PermissionDecision): void {
    this.#host.scheduler.wakeTurn(pending.card.chatId);
    this.#host.ledger.afterCommit(() => {
      this.#pending.delete(pending);
      pending.decide(decision);
    });
  }
}

function denial({ reasonMessage = "", userSuggestion }: { reasonMessage?: Text; userSuggestion?: Message }): string {
  const words = [plainText(reasonMessage), userSuggestion?.text];
  return ["The user denied this call, so nothing was done.", ...words].filter(Boolean).join(" ");
}
