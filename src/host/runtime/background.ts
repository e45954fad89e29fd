import { randomUUID } from "node:crypto";
import type { AgentEvent } from "../../agents/events.ts";
import { type ChatId, chatUri } from "../../protocol/identity.ts";
import type { BackgroundWork } from "../../protocol/state.ts";
import type { Chat } from "../../store/records.ts";
import { addChat } from "../chats.ts";
import { timestamp } from "../clock.ts";
import { joinTask } from "../delegation/tasks.ts";
import type { Host } from "../host.ts";
import { cancelTurn, completeTurn, failTurn, openTurn } from "../turns.ts";
import { ReplyWriter } from "./reply-writer.ts";

type BackgroundEvent = Extract<AgentEvent, { type: `${"subagent" | "background"}${"Started" | "Ended"}` }>;

/** How long a runtime may take to start the turn in which it reads a subagent's result. */
const FOLLOW_UP_MS = 2000;

/** What one conversation's runtime does beside its turns: subagents, each shown in a chat of its own, and commands. */
export class Background {
  readonly #host: Host;
  readonly #chatId: ChatId;
  readonly #onChange: () => void;
  readonly #subagents = new Map<string, { chatId: ChatId; writer: ReplyWriter }>();
  readonly #commands = new Set<string>();
  #stopFollowUpTimer: (() => void) | undefined;

  constructor(host: Host, chatId: ChatId, onChange: () => void) {
    this.#host = host;
    this.#chatId = chatId;
    this.#onChange = onChange;
  }

  get isEmpty(): boolean {
    return this.#subagents.size === 0 && this.#commands.size === 0;
  }

  /** A command, such as a server, may never end, so only subagents count. */
  get expectsTurn(): boolean {
    return this.#subagents.size > 0 || this.#stopFollowUpTimer !== undefined;
  }

  writerOf(subagentId: string | undefined): ReplyWriter | undefined {
    return subagentId === undefined ? undefined : this.#subagents.get(subagentId)?.writer;
  }

  receive(event: BackgroundEvent, turn: ReplyWriter | undefined): void {
    this.#withChat((chat) => {
      switch (event.type) {
        case "subagentStarted":
          return this.#startSubagent(chat, event, turn);
        case "subagentEnded":
          if (!turn && this.#subagents.has(event.id)) this.#awaitFollowUp();
          return this.#endSubagent(event.id, event.ok ? "complete" : "error");
        case "backgroundStarted":
          this.#commands.add(event.id);
          return this.#show({
            kind: "shell",
            id: event.id,
            label: event.label,
            command: event.command,
            startedAt: timestamp(this.#host.clock),
          });
        case "backgroundEnded":
          return this.#endCommand(event.id);
      }
    });
    this.#onChange();
  }

  /** For when the conversation has closed, which ends all of it. */
  endAll(): void {
    if (this.isEmpty && !this.expectsTurn) return;
    this.stopExpecting();
    this.#withChat(() => {
      for (const id of this.#subagents.keys()) this.#endSubagent(id, "cancelled");
      for (const id of this.#commands) this.#endCommand(id);
    });
  }

  stopExpecting(): void {
    this.#stopFollowUpTimer?.();
    this.#stopFollowUpTimer = undefined;
  }

  #startSubagent(
    owner: Chat,
    { id, title, prompt }: Extract<AgentEvent, { type: "subagentStarted" }>,
    turn: ReplyWriter | undefined,
  ): void {
    const host = this.#host;
    if (this.#subagents.has(id) || !owner.latest) return;
    const { cause } = owner.latest;
    const card = turn?.cardOf(id);
    const origin = { kind: "tool" as const, chat: owner.uri, toolCallId: card?.id ?? id };
    const chat = addChat(host, {
      uri: chatUri(randomUUID()),
      sessionId: owner.sessionId,
      title,
      origin,
      interactivity: "read-only",
    });
    joinTask(host, cause.task, chat.id, owner.id);
    openTurn(host, chat.id, {
      message: { text: prompt, origin: { kind: "tool" } },
      sender: { kind: "runtime" },
      cause,
    });
    card?.attach({ type: "subagent", resource: chat.uri, title });
    this.#show({ kind: "subagent", id, label: title, chat: chat.uri, startedAt: timestamp(host.clock) });
    this.#subagents.set(id, { chatId: chat.id, writer: new ReplyWriter(host, host.ledger.chat(chat.id)) });
  }

  #endSubagent(id: string, state: "complete" | "error" | "cancelled"): void {
    const host = this.#host;
    const chatId = this.#subagents.get(id)?.chatId;
    if (!chatId) return;
    this.#subagents.delete(id);
    host.ledger.applyToChat(this.#chatId, { type: "chat/backgroundWorkRemoved", id });
    if (!host.ledger.findChat(chatId)) return;
    if (state === "complete") completeTurn(host, chatId);
    else if (state === "cancelled") cancelTurn(host, chatId);
    else failTurn(host, chatId, { errorType: "failed", message: "The subagent failed or was stopped." });
  }

  #endCommand(id: string): void {
    if (this.#commands.delete(id)) {
      this.#host.ledger.applyToChat(this.#chatId, { type: "chat/backgroundWorkRemoved", id });
    }
  }

  #show(work: BackgroundWork): void {
    this.#host.ledger.applyToChat(this.#chatId, { type: "chat/backgroundWorkSet", work });
  }

  #awaitFollowUp(): void {
    this.stopExpecting();
    this.#stopFollowUpTimer = this.#host.clock.after(FOLLOW_UP_MS, () => {
      this.stopExpecting();
      this.#host.ledger.guarded(() => this.#withChat(() => {}));
    });
  }

  /** Any change here may decide whether the chat is finished. */
  #withChat(change: (chat: Chat) => void): void {
    const { ledger, scheduler } = this.#host;
    ledger.transact(() => {
      const chat = ledger.findChat(this.#chatId);
      if (!chat) return;
      change(chat);
      scheduler.wake(chat.id, chat.latest?.cause.task);
    });
  }
}
