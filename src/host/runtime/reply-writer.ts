import { hash } from "node:crypto";
import type { PermissionDecision } from "../../agents/agent.ts";
import type { AgentEvent, ContentEvent, ToolEffect, ToolUse } from "../../agents/events.ts";
import type { ChatId, SessionId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import { faceOf } from "../card-face.ts";
import type { Host } from "../host.ts";
import { noteWork } from "../labels.ts";
import { allowanceFor, judge, sessionChoice } from "../permissions.ts";
import { sessionOf } from "../targets.ts";
import { ToolCard } from "../tool-card.ts";
import { remark, runningTurn } from "../turns.ts";

const READ_ONLY =
  "This session is read-only, so the call was refused. You can still read files. In place of git, use get_commits " +
  "for history and get_changes for what is uncommitted. Otherwise, say what you would have done.";

const PRIVATE_READ = "This could read Hostler's private data: its data folder, its settings or /proc.";
const PRIVATE_READ_REFUSED =
  `${PRIVATE_READ} The session is read-only, so the call was refused. ` +
  "You can read other files, and search a folder that does not hold that data.";

/** Turns the neutral events of one turn into AHP actions. It is the only place where that happens. */
export class ReplyWriter {
  hasOutput = false;
  readonly #host: Host;
  readonly #chatId: ChatId;
  readonly #sessionId: SessionId;
  readonly #turnId: string;
  /** By the runtime's id. `decision` answers a repeated request for the same thing, of which `asked` is a digest. */
  readonly #calls = new Map<
    string,
    { card: ToolCard; effect: ToolEffect; asked?: string; decision?: Promise<PermissionDecision> }
  >();
  #openText: { partId: string; type: "text" | "reasoning"; blockId: string | undefined } | undefined;
  #isClosed = false;

  constructor(host: Host, chat: Chat) {
    this.#host = host;
    this.#chatId = chat.id;
    this.#sessionId = chat.sessionId;
    this.#turnId = runningTurn(chat).turn.id;
  }

  /** Needed because a resumed turn keeps its id, and must not take the late events of its first run. */
  close(): void {
    this.#isClosed = true;
  }

  write(event: ContentEvent): void {
    const chat = this.#runningChat();
    if (!chat) return;
    if (chat.state.activity) this.showActivity(undefined);
    switch (event.type) {
      case "text":
      case "reasoning":
        return this.#writeText(chat, event);
      case "toolStarted":
        return this.#startCall(chat, event.use);
      case "toolEnded":
        return this.#endCall(event);
      case "notice":
        return remark(this.#host, chat.id, event.text);
    }
  }

  cardOf(id: string): ToolCard | undefined {
    return this.#calls.get(id)?.card;
  }

  /** A wait to try again says more, so it stays. */
  showQuiet(): void {
    if (!this.#runningChat()?.state.activity) this.showActivity("Quiet, but still working");
  }

  showActivity(activity: string | undefined): void {
    const chat = this.#runningChat();
    if (chat && chat.state.activity !== activity) {
      this.#host.ledger.applyToChat(chat.id, { type: "chat/activityChanged", activity });
    }
  }

  showRetry({ reason, delayMs }: Extract<AgentEvent, { type: "retrying" }>): void {
    if (delayMs === undefined) return this.showActivity(`Waiting to try again: ${reason}`);
    const time = new Date(this.#host.clock.now() + delayMs).toTimeString().slice(0, 8);
    this.showActivity(`Waiting ${Math.ceil(delayMs / 1000)} s, until ${time}, to try again: ${reason}`);
  }

  /** Absent when the turn is over. */
  requestPermission(use: ToolUse): Promise<PermissionDecision> | undefined {
    const chat = this.#runningChat();
    if (!chat) return undefined;
    const asked = hash("sha256", JSON.stringify([use.effect, use.input]));
    const known = this.#calls.get(use.id);
    const status = known?.card.current()?.status;
    if (known?.asked === asked && status !== "completed") return known.decision;
    // A card shows one question at a time, and none once it has ended.
    const isFree = status === "streaming" || status === "running";
    const card = known && isFree ? known.card : this.#newCard(chat, use);
    card.describe(faceOf(use));
    const decision = this.#decide(card, use);
    this.#calls.set(use.id, { card, effect: use.effect, asked, decision });
    return decision;
  }

  async #decide(card: ToolCard, use: ToolUse): Promise<PermissionDecision> {
    const host = this.#host;
    const session = () => sessionOf(host, host.ledger.chat(this.#chatId));
    const isRead = use.effect.kind === "read";
    const verdict = judge(host, session(), use);
    if (verdict === "ask") {
      const decision = await host.confirmations.ask(card, {
        title: use.title,
        details: isRead ? `${use.title}\n\n${PRIVATE_READ}` : use.title,
        wider: [sessionChoice(host, this.#sessionId, allowanceFor(session(), use))],
        isAllowed: () => judge(host, session(), use) === "allow",
      });
      if (!decision.allowed) return decision;
    }
    // Judged again, since the level may have been lowered while the person was being asked.
    if (judge(host, session(), use) === "refuse") {
      const reason = isRead ? PRIVATE_READ_REFUSED : READ_ONLY;
      card.finish(false, reason);
      return { allowed: false, reason };
    }
    card.run(isRead ? "not-needed" : "setting");
    return { allowed: true };
  }

  #writeText(chat: Chat, { type, text, blockId }: Extract<ContentEvent, { type: "text" | "reasoning" }>): void {
    if (!text) return;
    const { ledger } = this.#host;
    const turnId = this.#turnId;
    const parts = chat.state.activeTurn?.responseParts ?? [];
    const last = parts.at(-1);
    const open = this.#openText;
    const actionType = type === "text" ? "chat/delta" : "chat/reasoning";
    if (open?.type === type && open.blockId === blockId && last && "id" in last && last.id === open.partId) {
      return ledger.stream(chat, { type: actionType, turnId, partId: open.partId, content: text });
    }
    const partId = `${turnId}#${parts.length}`;
    const kind = type === "text" ? "markdown" : "reasoning";
    // The first delta of a part is not held back.
    ledger.transact(() => {
      ledger.applyToChat(chat.id, { type: "chat/responsePart", turnId, part: { kind, id: partId, content: "" } });
      ledger.applyToChat(chat.id, { type: actionType, turnId, partId, content: text });
    });
    this.#openText = { partId, type, blockId };
    this.hasOutput = true;
  }

  #startCall(chat: Chat, use: ToolUse): void {
    if (this.#calls.has(use.id)) return;
    this.#host.ledger.transact(() => {
      const card = this.#newCard(chat, use);
      // One that will ask, or be refused, must not be shown as running first.
      if (judge(this.#host, sessionOf(this.#host, chat), use) === "allow") {
        card.run(use.effect.kind === "read" ? "not-needed" : "setting");
      }
      this.#calls.set(use.id, { card, effect: use.effect });
    });
  }

  #endCall({ id, ok, output }: Extract<ContentEvent, { type: "toolEnded" }>): void {
    const call = this.#calls.get(id);
    if (!call) return;
    this.#host.ledger.transact(() => {
      call.card.finish(ok, output);
      if (ok) noteWork(this.#host, this.#sessionId, call.effect, output);
      this.#host.scheduler.wake(this.#chatId); // it may have stopped needing a person
    });
    this.#host.confirmations.withdraw(this.#chatId, call.card.id);
  }

  #newCard(chat: Chat, use: ToolUse): ToolCard {
    this.hasOutput = true;
    return new ToolCard(this.#host, chat, faceOf(use));
  }

  #runningChat(): Chat | undefined {
    const chat = this.#isClosed ? undefined : this.#host.ledger.findChat(this.#chatId);
    return chat?.state.activeTurn?.id === this.#turnId ? chat : undefined;
  }
}
