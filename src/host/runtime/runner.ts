import { existsSync } from "node:fs";
import { AgentError, asFailure, type Conversation, type TurnSettings } from "../../agents/agent.ts";
import type { ChatId } from "../../protocol/identity.ts";
import type { Chat, Delivery } from "../../store/records.ts";
import { within } from "../clock.ts";
import { pauseIfSpent } from "../delegation/limits.ts";
import { noteUnpricedTurn } from "../delegation/spending.ts";
import type { Host } from "../host.ts";
import { modelForTurn } from "../models.ts";
import { levelOf } from "../session-config.ts";
import { sessionOf } from "../targets.ts";
import { completeTurn, failTurn, openTurn } from "../turns.ts";
import { pauseIfCostIsCapped } from "./caps.ts";
import { errorOf } from "./failure.ts";
import { Link } from "./link.ts";
import { promptForSteering, promptForTurn } from "./prompt.ts";
import { Run, type RuntimeEnd } from "./run.ts";
import { watchRun } from "./watch.ts";

/** Drives one chat's runtime through its turns, one after another, and copes when the runtime misbehaves. */
export class Runner {
  readonly #host: Host;
  readonly #chatId: ChatId;
  readonly #onUnused: () => void;
  #link: Link | undefined;
  /** The run of the chat's running turn. It may be queued behind one that is still stopping. */
  #run: Run | undefined;
  #steps = Promise.resolve();
  #stepsLeft = 0;
  #stopIdling = () => {};
  /** A message is expected, and its turn has yet to begin. */
  #isAwaited = false;
  #closed = false;

  constructor(host: Host, chatId: ChatId, onUnused: () => void) {
    this.#host = host;
    this.#chatId = chatId;
    this.#onUnused = onUnused;
  }

  get expectsTurn(): boolean {
    return this.#link?.background.expectsTurn ?? false;
  }

  get canSteer(): boolean {
    return !this.#run?.refusedSteering && (!this.#link?.conversation || this.#link.conversation.steer !== undefined);
  }

  follow(): void {
    const chat = this.#host.ledger.findChat(this.#chatId);
    if (this.#run?.turnId === chat?.state.activeTurn?.id) return;
    this.#run?.stop();
    this.#isAwaited = false;
    const run = (this.#run = chat?.state.activeTurn && new Run(this.#host, chat));
    if (run) this.#enqueue(() => this.#carryOut(run, () => this.#sendUntilRemembered(run)));
  }

  reset(): void {
    const link = this.#link;
    if (!link) return;
    link.retire();
    this.#enqueue(() => link.close());
  }

  stopSubagentsAfterCancel(): void {
    this.#enqueue(async () => {
      if (this.expectsTurn) await this.#link?.close();
    });
  }

  cutOff(): void {
    this.#run?.stop();
    this.reset();
  }

  stop(): Promise<void> {
    this.reset();
    return this.#steps;
  }

  connect(guess?: TurnSettings): Promise<void> {
    this.#isAwaited = true;
    return new Promise((resolve, reject) => this.#enqueue(() => this.#connectWhileIdle(guess).then(resolve, reject)));
  }

  async steer(delivery: Delivery): Promise<boolean> {
    const run = this.#run;
    if (!run) return false;
    try {
      await Promise.race([run.started.promise, run.over.promise]);
      const prompt = await promptForSteering(this.#host, delivery);
      const answer = run.isOver ? undefined : this.#link?.conversation?.steer?.(prompt);
      if (answer && (await within(this.#host.clock, this.#host.timeouts.startSeconds * 1000, answer, () => false))) {
        return true;
      }
    } catch (error) {
      this.#host.log.warn({ err: error, chat: this.#chatId }, "steering failed; the message runs next instead");
    }
    run.refusedSteering = true;
    return false;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#stopIdling();
    this.#run?.stop();
    await this.#link?.abandon();
  }

  /** A turn that nobody sent is stored as its own, under the cause of the one before. */
  #adoptTurn(link: Link): void {
    const host = this.#host;
    const chat = host.ledger.findChat(this.#chatId);
    if (!chat?.latest || link !== this.#link) return;
    // A turn whose prompt has yet to be sent shows this one too, as it would if the prompt had won the race.
    if (chat.state.activeTurn) return this.#run && link.attach(this.#run);
    const { cause } = chat.latest;
    // Stop means stop, and a cap is a cap, for the runtime's own ideas too.
    if (chat.held || host.ledger.transact(() => pauseIfSpent(host, cause.task))) return this.reset();
    const message = { text: "The agent went on by itself.", origin: { kind: "systemNotification" as const } };
    host.ledger.transact(() => openTurn(host, chat.id, { message, sender: { kind: "runtime" }, cause }));
    const run = (this.#run = new Run(host, host.ledger.chat(chat.id)));
    link.attach(run);
    run.isSent = true;
    run.started.resolve();
    this.#enqueue(() => this.#carryOut(run, () => this.#awaitEnd(run, link)));
  }

  async #carryOut(run: Run, work: () => Promise<RuntimeEnd>): Promise<void> {
    const host = this.#host;
    const stopWatching = watchRun(host, this.#chatId, run, () => this.#link?.conversation);
    const end = await work().catch((error: unknown): RuntimeEnd => ({ failure: asFailure(error) }));
    stopWatching();
    host.ledger.guarded(() => {
      const chat = this.#closed ? undefined : host.ledger.findChat(this.#chatId);
      if (chat) host.ledger.transact(() => this.#record(chat, run, end));
    });
    this.#link?.detach(run);
    for (const feature of host.features.toReversed()) {
      if (!this.#closed) await feature.afterTurn?.(this.#chatId, run.turnId);
    }
    await run.preparing; // a short turn can end first
  }

  #record(chat: Chat, run: Run, { failure, checkpoint }: RuntimeEnd): void {
    const host = this.#host;
    const { conversation } = chat;
    if (checkpoint && conversation.kind === "resume" && !this.#link?.isRetired) {
      host.store.turns.setCheckpoint(chat.id, run.turnId, { handle: conversation.handle, checkpoint });
    }
    if (run.usage === "none" && run.writer.hasOutput) noteUnpricedTurn(host, chat, run.task);
    if (run.isOver) return;
    if (failure) return failTurn(host, chat.id, errorOf(failure, host.clock.now()));
    completeTurn(host, chat.id);
    if (run.usage === "unpriced") pauseIfCostIsCapped(host, run.task);
  }

  /** A runtime that has forgotten the conversation gets it reopened, and then, if it must, retold. */
  async #sendUntilRemembered(run: Run): Promise<RuntimeEnd> {
    const { ledger, features } = this.#host;
    // A copy, since joining or leaving a fleet changes the list.
    for (const feature of features.slice()) {
      if (!run.isOver) await feature.beforeTurn?.(this.#chatId, run.turnId, run.signal);
    }
    if (!run.isOver) run.preparing = this.#prepareWrites(run).finally(() => (run.preparing = undefined));
    for (let attempt = 1; ; attempt++) {
      const earlierLink = this.#link;
      const end = await this.#send(run).catch((error: unknown): RuntimeEnd => ({ failure: asFailure(error) }));
      if (end.failure?.kind !== "forgotten" || run.writer.hasOutput || run.isOver || attempt === 3) return end;
      const wasReopened = this.#link !== earlierLink;
      await this.#link?.close();
      if (wasReopened) ledger.updateChat(this.#chatId, { conversation: { kind: "new" } });
      run.rewind();
    }
  }

  async #prepareWrites({ turnId }: Run): Promise<void> {
    const { features, log } = this.#host;
    await Promise.all(features.flatMap((feature) => feature.beforeWrites?.(this.#chatId, turnId) ?? [])).catch(
      (err: unknown) => log.warn({ err, chat: this.#chatId }, "a turn goes ahead without all of its preparation"),
    );
  }

  async #connectWhileIdle(guess: TurnSettings | undefined): Promise<void> {
    // A turn that has begun meanwhile opens the conversation itself.
    const isWanted = () => !this.#closed && !this.#run && this.#host.ledger.findChat(this.#chatId) !== undefined;
    // A guess is no reason to end what an open conversation may have running.
    if (!isWanted() || (guess && this.#link?.isUsed && !this.#link.isRetired)) return;
    const settings = guess ?? (await this.#settings());
    if (isWanted() && this.#link && !this.#link.suits(settings)) await this.#link.close();
    if (!isWanted()) return;
    if (!this.#link || this.#link.isRetired) this.#link = this.#openLink(settings);
    await this.#inTime(this.#link, this.#link.opened);
  }

  async #settings(): Promise<TurnSettings> {
    const host = this.#host;
    const chat = host.ledger.chat(this.#chatId);
    const session = sessionOf(host, chat);
    if (!existsSync(session.cwd)) {
      throw new AgentError("failed", `The folder ${session.cwd} does not exist. Put it back, and resume the turn.`);
    }
    return { ...(await modelForTurn(host, session.agent, chat.model)), level: levelOf(session) };
  }

  async #send(run: Run): Promise<RuntimeEnd> {
    const host = this.#host;
    if (run.isOver) return {};
    const settings = await this.#settings();
    if (this.#link && !this.#link.suits(settings)) await this.#link.close();
    if (run.isOver) return {};
    if (!this.#link || this.#link.isRetired) this.#link = this.#openLink(settings);
    const link = this.#link;
    const conversation = await this.#inTime(link, link.opened);
    if (run.isOver) return {};
    const prompt = await promptForTurn(host, this.#chatId, { isBlank: link.isBlank, isContinued: run.isContinued });
    if (run.preparing) await link.untilSendable(prompt, run.preparing);
    if (run.isOver) return {};

    link.attach(run);
    run.isSent = true;
    const { started, ended } = run;
    void (async () => conversation.send(prompt, settings))().then(started.resolve, (error: unknown) => {
      started.resolve();
      ended.resolve({ failure: asFailure(error) });
      link.retire(); // its state is unknown now
    });
    await this.#inTime(link, started.promise);
    return this.#awaitEnd(run, link);
  }

  async #awaitEnd(run: Run, link: Link): Promise<RuntimeEnd> {
    const end = await Promise.race([run.ended.promise, run.over.promise]);
    return end ?? this.#cancel(run, link, link.conversation);
  }

  #cancel(run: Run, link: Link, conversation: Conversation | undefined): Promise<RuntimeEnd> {
    const { clock, log, timeouts } = this.#host;
    if (this.#closed) return Promise.resolve({});
    conversation?.cancel().catch((error: unknown) => log.warn({ err: error, chat: this.#chatId }, "cancel failed"));
    return within(clock, timeouts.cancelSeconds * 1000, run.ended.promise, () => {
      log.warn({ chat: this.#chatId }, "the runtime ignored a cancel, so it is being killed");
      link.kill();
      return {};
    });
  }

  #inTime<T>(link: Link, work: Promise<T>): Promise<T> {
    const { startSeconds } = this.#host.timeouts;
    return within(this.#host.clock, startSeconds * 1000, work, () => {
      link.kill();
      throw new AgentError(
        "failed",
        `The agent did not answer within ${startSeconds} seconds of being started. Resume the turn to try again.`,
      );
    });
  }

  #openLink(settings: TurnSettings): Link {
    const link: Link = new Link(this.#host, this.#chatId, settings, {
      turnStarted: () => this.#adoptTurn(link),
      changed: () => this.#enqueue(async () => {}),
    });
    return link;
  }

  #enqueue(step: () => Promise<void>): void {
    this.#stopIdling();
    this.#stepsLeft++;
    this.#steps = this.#steps
      .then(step)
      .catch((error: unknown) =>
        this.#host.log.error({ err: error, chat: this.#chatId }, "a turn could not be recorded"),
      )
      .then(() => {
        if (--this.#stepsLeft === 0 && !this.#closed) this.#rest();
      });
  }

  /** An idle process is stopped after a while, unless it has background work. */
  #rest(): void {
    const link = this.#link;
    if (!link || link.isClosed) return this.#onUnused();
    if (link.isRetired) return this.reset();
    if (!link.background.isEmpty) return;
    const { idlePool, options } = this.#host;
    this.#stopIdling = idlePool.add({
      agent: link.agent,
      isUsed: link.isUsed,
      isAwaited: this.#isAwaited,
      // Whoever has set a time wants conversations kept for that long.
      isDisposable: () => link.isDisposable && options.settings.timeouts?.idleSeconds === undefined,
      close: () => this.reset(),
    });
  }
}
