import type { ToolCallAction } from "../protocol/actions.ts";
import type { ChatId, SessionId } from "../protocol/identity.ts";
import type { ActiveTurn, Confirmed, ConfirmationOption, Text, ToolCall, ToolContent } from "../protocol/state.ts";
import type { Chat } from "../store/records.ts";
import { type CardFace, shownInput, shownResult } from "./card-face.ts";
import { previewOf } from "./edit-preview.ts";
import type { Host } from "./host.ts";
import { toolCallsOf } from "./transcript.ts";
import { runningTurn } from "./turns.ts";

type Step = ToolCallAction extends infer Action
  ? Action extends ToolCallAction
    ? Omit<Action, "turnId" | "toolCallId">
    : never
  : never;

/**
 * One tool call as clients see it, whether the tool is the host's or a runtime's. It sends the actions
 * in the order that AHP needs, and nothing once its turn is over.
 */
export class ToolCard {
  readonly chatId: ChatId;
  readonly turnId: string;
  readonly id: string;
  readonly #host: Host;
  /** Not the chat: each card would then keep a copy of the list of all the parts before it. */
  readonly #sessionId: SessionId;
  #face: CardFace;
  #attached: ToolContent[] = [];

  constructor(host: Host, chat: Chat, face: CardFace) {
    const { turn } = runningTurn(chat);
    this.#host = host;
    this.#sessionId = chat.sessionId;
    this.#face = face;
    this.chatId = chat.id;
    this.turnId = turn.id;
    this.id = claimId(turn, face.id);
    const { name: toolName, contributor, _meta } = face;
    host.ledger.applyToChat(chat.id, {
      ...this.#ids(),
      type: "chat/toolCallStart",
      toolName,
      displayName: toolName,
      contributor,
      _meta,
    });
  }

  /** Absent once the turn is over. */
  current(): ToolCall | undefined {
    const chat = this.#host.ledger.findChat(this.chatId);
    return chat && findCall(chat, this.turnId, this.id);
  }

  /** For when the runtime says more about the call than it did at first. */
  describe(face: CardFace): void {
    this.#face = face;
  }

  run(confirmed: Confirmed = "not-needed"): void {
    this.#apply(["streaming"], () => ({
      type: "chat/toolCallReady",
      ...this.#invocation(this.#face.title),
      confirmed,
    }));
  }

  prompt(confirmationTitle: string, details: Text, options: ConfirmationOption[]): void {
    if (!this.current()) throw new Error("The turn has ended.");
    this.#apply(["streaming", "running"], () => ({
      type: "chat/toolCallReady",
      ...this.#invocation(details),
      confirmationTitle,
      edits: previewOf(this.#host, this.#host.ledger.chat(this.chatId), this.#face.edits),
      options,
    }));
  }

  allowBySetting(): void {
    this.#apply(["pending-confirmation"], () => ({
      type: "chat/toolCallConfirmed",
      approved: true,
      confirmed: "setting",
    }));
  }

  /** Shown while it runs, and kept in its result. */
  attach(content: ToolContent): void {
    this.#attached = [...this.#attached, content];
    this.run();
    this.#apply(["running"], () => ({ type: "chat/toolCallContentChanged", content: this.#attached }));
  }

  finish(success: boolean, output: string): void {
    this.#host.ledger.transact(() => {
      this.run();
      this.#apply(["running", "pending-confirmation"], () => {
        const result = shownResult(this.#host, this.#sessionId, this.#face, success, output);
        return {
          type: "chat/toolCallComplete",
          result: { ...result, content: [...result.content, ...this.#attached] },
        };
      });
    });
    // The card lasts as long as its turn, and a large input is stored apart so that the turn need not hold it.
    this.#face = { ...this.#face, input: "", edits: undefined };
  }

  #invocation(invocationMessage: Text) {
    return { invocationMessage, ...shownInput(this.#host, this.#sessionId, this.#face) };
  }

  #apply(from: ToolCall["status"][], step: () => Step): void {
    const status = this.current()?.status;
    if (!status || !from.includes(status)) return;
    this.#host.ledger.transact(() => this.#host.ledger.applyToChat(this.chatId, { ...step(), ...this.#ids() }));
  }

  #ids() {
    return { turnId: this.turnId, toolCallId: this.id };
  }
}

/** By a turn's message, which is the same object in each state of the turn. It saves a search for every new call. */
const takenIds = new WeakMap<ActiveTurn["message"], Set<string>>();

/** A model may use an id again. */
function claimId(turn: ActiveTurn, wanted: string): string {
  const taken = takenIds.get(turn.message) ?? new Set(toolCallsOf(turn).map(({ toolCallId }) => toolCallId));
  const id = taken.has(wanted) ? `${wanted}-${turn.responseParts.length}` : wanted;
  takenIds.set(turn.message, taken.add(id));
  return id;
}

export function findCall({ state: { activeTurn } }: Chat, turnId: string, id: string): ToolCall | undefined {
  if (activeTurn?.id !== turnId) return undefined;
  const part = activeTurn.responseParts.findLast((each) => each.kind === "toolCall" && each.toolCall.toolCallId === id);
  return part?.kind === "toolCall" ? part.toolCall : undefined;
}
