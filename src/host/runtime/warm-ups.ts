import { existsSync } from "node:fs";
import type { TurnSettings } from "../../agents/agent.ts";
import type { AgentId, ChatId } from "../../protocol/identity.ts";
import type { Chat } from "../../store/records.ts";
import type { Host } from "../host.ts";
import { levelOf } from "../session-config.ts";
import { sessionOf } from "../targets.ts";

/** A draft changes with every key, and a runtime that fails to start must not be tried again for each. */
const REPEAT_MS = 20_000;

interface Attempt {
  key: string;
  atMs: number;
  isOpening: boolean;
  /** The chat that was last written to while this one was opening. */
  next?: ChatId;
}

/** Opens a chat's conversation while a person is still writing to it. Each agent opens one at a time. */
export class WarmUps {
  readonly #host: Host;
  readonly #latest = new Map<AgentId, Attempt>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Call it after a commit. A failure is left for the turn to meet and report. */
  expectMessage(id: ChatId): void {
    const { ledger, clock, runners, log } = this.#host;
    const chat = ledger.findChat(id);
    if (!chat) return;
    const { agent, cwd } = ledger.session(chat.sessionId);
    const settings = likelySettings(this.#host, chat, agent);
    if (!settings) return;
    const attempt: Attempt = { key: JSON.stringify([id, cwd, settings]), atMs: clock.awakeMs(), isOpening: true };
    const latest = this.#latest.get(agent);
    if (latest?.key === attempt.key && attempt.atMs - latest.atMs < REPEAT_MS) return;
    if (latest?.isOpening) return void (latest.next = id);
    this.#latest.set(agent, attempt);
    void runners
      .connect(id, settings)
      .catch((err: unknown) => log.debug({ err, chat: id }, "a conversation could not be opened ahead of its turn"))
      .finally(() => {
        const { next } = attempt;
        attempt.isOpening = false;
        if (next) ledger.guarded(() => this.expectMessage(next));
      });
  }
}

/** Absent if a conversation is unlikely to be of use. It waits for no model list. */
function likelySettings(host: Host, chat: Chat, agent: AgentId): TurnSettings | undefined {
  const { catalog, ledger } = host;
  const { activeTurn, interactivity, draft } = chat.state;
  // A first move without a worktree only announces the folder, and makes it if that is the scratch folder.
  const { move } = ledger.session(chat.sessionId);
  const isMoving = chat.move !== undefined || (move && (move.worktree !== undefined || !existsSync(move.cwd)));
  if (chat.machine || chat.handOver || interactivity === "read-only" || activeTurn || isMoving) return undefined;
  if (!catalog.has(agent) || !catalog.agent(agent).capabilities?.warmUp) return undefined;
  const choice = draft?.model ?? chat.model;
  const model = choice && catalog.model(agent, choice.id);
  if ((choice && !model) || !["ready", "unchecked"].includes(catalog.status(agent).state)) return undefined;
  return { model: model && { id: model.id, transport: model.transport }, level: levelOf(sessionOf(host, chat)) };
}
