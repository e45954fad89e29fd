import {
  AgentError,
  type Conversation,
  type ConversationContext,
  type HostToolCall,
  type HostToolResult,
  type PermissionDecision,
  type Prompt,
  type TurnSettings,
} from "../../agents/agent.ts";
import type { AgentEvent, AgentFailure, ToolUse } from "../../agents/events.ts";
import type { AgentId, ChatId } from "../../protocol/identity.ts";
import { within } from "../clock.ts";
import type { Inventory } from "../customizations/inventory.ts";
import { recordUsage } from "../delegation/spending.ts";
import type { CallControls, Host } from "../host.ts";
import { isFreeRead } from "../permissions.ts";
import { sessionOf } from "../targets.ts";
import { TURN_ENDED } from "../turns.ts";
import { Background } from "./background.ts";
import { enforceCaps } from "./caps.ts";
import { OpeningTerms } from "./opening-terms.ts";
import { RecentIds } from "./recent-ids.ts";
import type { Run } from "./run.ts";
import { soundEvent } from "./sound-event.ts";

const CAP_CHECK_DELAY_MS = 100;

interface LinkListener {
  /** The runtime has begun a turn by itself. */
  turnStarted(): void;
  /** It has exited, or its background work has changed. */
  changed(): void;
}

/** One open conversation with a runtime: the context that the adapter is given, and where its events go. */
export class Link {
  readonly agent: AgentId;
  readonly opened: Promise<Conversation>;
  readonly background: Background;
  /** Absent while it opens. */
  conversation: Conversation | undefined;
  /** The runtime knows nothing of the chat yet. */
  isBlank: boolean;
  /** It has had a turn since it was opened. */
  isUsed = false;
  readonly #host: Host;
  readonly #chatId: ChatId;
  readonly #listener: LinkListener;
  readonly #abort = new AbortController();
  readonly #seen = new RecentIds();
  readonly #terms: OpeningTerms;
  readonly #inventory: Inventory;
  readonly #revoke: () => void;
  /** `retired` still serves its last run, but takes no other and no longer speaks for the chat. */
  #phase: "open" | "retired" | "closed" = "open";
  #run: Run | undefined;
  /** What comes between a turn's end and its being recorded. It may be the start of the next. */
  #held: AgentEvent[] | undefined;
  #exit: AgentFailure | undefined;
  #hasRunCommand = false;

  constructor(host: Host, chatId: ChatId, settings: TurnSettings, listener: LinkListener) {
    const chat = host.ledger.chat(chatId);
    const session = sessionOf(host, chat);
    this.#terms = new OpeningTerms(host, session, settings);
    const { agent, trusted, token } = this.#terms;
    const start = agent.capabilities?.resume ? chat.conversation : { kind: "new" as const };
    const tools = host.tools.definitions(agent);
    const callTool = (call: HostToolCall, controls?: CallControls) => this.#callTool(call, controls);
    const { revoke, ...credential } = host.options.issueCredential({ tools, callTool });
    this.agent = session.agent;
    this.#host = host;
    this.#chatId = chatId;
    this.#listener = listener;
    this.#revoke = revoke;
    this.#inventory = host.customizations.inventoryFor(chat, trusted);
    this.background = new Background(host, chatId, () => listener.changed());
    this.isBlank = start.kind === "new";
    const context: ConversationContext = {
      cwd: session.cwd,
      trusted,
      start,
      settings,
      tools,
      switchedOff: this.#inventory.leftOut,
      token,
      signal: this.#abort.signal,
      credential,
      emit: (event) => this.#emit(event),
      callTool,
      prepared: async () => this.#run?.preparing,
      isFreeRead: (use) => isFreeRead(host, session, use),
      requestPermission: (use) => this.#requestPermission(use),
      askPerson: async (questions) => (this.#liveRun() ? host.questions.ask(chatId, questions) : undefined),
    };
    this.opened = this.#open(async () => agent.open(context));
  }

  get isRetired(): boolean {
    return this.#phase !== "open";
  }

  get isClosed(): boolean {
    return this.#phase === "closed";
  }

  /** It can be reopened while a person types. A command or an MCP server may have left something running in it. */
  get isDisposable(): boolean {
    const { resume = false, warmUp = false } = this.#terms.agent.capabilities ?? {};
    return resume && warmUp && !this.#hasRunCommand && this.#inventory.hasNoServers;
  }

  suits(settings: TurnSettings): boolean {
    const session = sessionOf(this.#host, this.#host.ledger.chat(this.#chatId));
    return !this.isRetired && this.#terms.suit(session, settings, this.isUsed) && !this.#inventory.isOutdated;
  }

  /** A prompt need not wait for its turn's preparation if its calls can be held until then instead. */
  async untilSendable(prompt: Prompt, preparing: Promise<void>): Promise<void> {
    // A command that is already running can be typed into unasked.
    const asks = this.background.isEmpty ? this.conversation?.asksBeforeWriting?.(prompt) : undefined;
    if (!(await Promise.race([preparing, asks]).catch(() => false))) await preparing;
  }

  /** The runtime's output now goes to `run`. Only once `run.isSent` does the end of its turn end the run. */
  attach(run: Run): void {
    if (this.#exit) throw new AgentError(this.#exit.kind, this.#exit.message);
    this.#run = run;
    this.isBlank = false;
    this.isUsed = true;
    run.lastEventMs = this.#host.clock.awakeMs();
    this.background.stopExpecting();
  }

  /** Call it once the run's end has been recorded. */
  detach(run: Run): void {
    if (this.#run && this.#run !== run) return;
    // Nothing else would stop a turn of the runtime's own that was shown in a run that never began.
    if (this.#run && !run.isSent) this.retire();
    const held = this.#held ?? [];
    this.#run = this.#held = undefined;
    for (const event of held) this.#emit(event);
  }

  retire(): void {
    if (this.#phase === "open") this.#phase = "retired";
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.#end();
    await this.#release();
  }

  kill(): void {
    this.#end();
    this.#abort.abort();
  }

  /** For a host that is stopping. Nothing is recorded: the next host finds what was left running. */
  async abandon(): Promise<void> {
    if (this.isClosed) return;
    this.#phase = "closed";
    this.background.stopExpecting();
    this.#inventory.abandon();
    if (this.#run || !this.conversation) this.#abort.abort();
    else await this.#release();
  }

  async #open(open: () => Promise<Conversation>): Promise<Conversation> {
    try {
      this.conversation = await open();
      this.#inventory.follow(this.conversation);
      return this.conversation;
    } catch (error) {
      this.#end();
      throw error;
    }
  }

  async #release(): Promise<void> {
    const { clock, timeouts, log } = this.#host;
    const closing = (async () => this.conversation?.close())();
    await within(clock, timeouts.cancelSeconds * 1000, closing, () => this.#abort.abort()).catch((error: unknown) => {
      log.warn({ err: error, chat: this.#chatId }, "a conversation did not close cleanly");
      this.#abort.abort();
    });
  }

  #end(): void {
    if (this.isClosed) return;
    this.#phase = "closed";
    this.#revoke();
    this.#host.ledger.guarded(() => this.background.endAll());
    this.#host.ledger.guarded(() => this.#inventory.close());
  }

  /** The run whose turn is still running. A runtime that has been told to stop, or is past a cap, may do no more. */
  #liveRun(): Run | undefined {
    const host = this.#host;
    const run = this.#run;
    if (this.isClosed || !run || run.isOver) return undefined;
    this.#heardFrom(run);
    host.ledger.guarded(() => {
      run.writer.showActivity(undefined);
      enforceCaps(host, run.task, run.usage === "unpriced");
    });
    return run.isOver ? undefined : run;
  }

  #heardFrom(run: Run): void {
    run.lastEventMs = this.#host.clock.awakeMs();
    if (run.isSent) run.started.resolve();
  }

  async #callTool(call: HostToolCall, controls?: CallControls): Promise<HostToolResult> {
    if (this.#run?.preparing) await this.#run.preparing;
    const run = this.#liveRun();
    if (!run) return { ok: false, text: TURN_ENDED };
    run.writer.hasOutput = true;
    const result = await this.#host.tools.call(this.#chatId, call, controls);
    this.#heardFrom(run); // the time that the host took was not the runtime's silence
    return result;
  }

  async #requestPermission(use: ToolUse): Promise<PermissionDecision> {
    if (this.#run?.preparing) await this.#run.preparing;
    const run = this.#liveRun();
    const writer = this.isClosed ? undefined : (this.background.writerOf(use.subagentId) ?? run?.writer);
    try {
      const decision = (await writer?.requestPermission(use)) ?? { allowed: false, reason: TURN_ENDED };
      if (run) this.#heardFrom(run);
      if (decision.allowed && use.effect.kind === "command") this.#hasRunCommand = true;
      return decision;
    } catch (error) {
      this.#host.log.error({ err: error, chat: this.#chatId }, "a permission request could not be recorded");
      return { allowed: false, reason: "The host could not record this call, so nothing was done." };
    }
  }

  #emit(given: AgentEvent): void {
    const event = soundEvent(given);
    if (!event) this.#host.log.warn({ chat: this.#chatId, type: given.type }, "an agent's event was malformed");
    else if (this.#held) this.#held.push(event);
    else this.#host.ledger.guarded(() => this.#receive(event));
  }

  #receive(event: AgentEvent): void {
    if (this.isClosed || (event.eventId !== undefined && !this.#seen.add(event.eventId))) return;
    // No sign that a turn has begun, or is alive.
    if (event.type === "loadedChanged") return this.#inventory.refresh();
    const run = this.#run;
    if (run && event.type !== "handle") this.#heardFrom(run);
    switch (event.type) {
      case "text":
      case "reasoning":
      case "toolEnded":
      case "notice":
        return this.#writerOf(event.subagentId)?.write(event);
      case "toolStarted":
        return this.#writerOf(event.subagentId ?? event.use.subagentId)?.write(event);
      case "retrying":
        return run?.writer.showRetry(event);
      case "usage":
        return this.#count(event);
      case "handle":
        if (!this.isRetired) {
          this.#host.ledger.updateChat(this.#chatId, { conversation: { kind: "resume", handle: event.handle } });
        }
        return;
      case "turnStarted":
        if (!run && !this.isRetired) this.#listener.turnStarted();
        return;
      case "turnEnded":
        this.#run = undefined;
        if (!run?.isSent) return;
        this.#held = [];
        return run.ended.resolve(event);
      case "subagentStarted":
      case "subagentEnded":
      case "backgroundStarted":
      case "backgroundEnded":
        return this.background.receive(event, run?.writer);
      case "exited":
        this.#exit = event.failure;
        this.#end();
        run?.ended.resolve(event);
        return this.#listener.changed();
    }
  }

  #writerOf(subagentId: string | undefined) {
    return subagentId === undefined ? this.#run?.writer : this.background.writerOf(subagentId);
  }

  #count(event: Extract<AgentEvent, { type: "usage" }>): void {
    const host = this.#host;
    const run = this.#run;
    const chat = host.ledger.findChat(this.#chatId);
    const task = run?.task ?? chat?.latest?.cause.task;
    if (!chat || !task) return;
    const isUnpriced = event.costUsd === undefined;
    if (run && run.usage !== "unpriced") run.usage = isUnpriced ? "unpriced" : "priced";
    recordUsage(host, chat, task, run?.isOver ? undefined : run?.turnId, event);
    // A moment later, so that a turn whose end comes with its usage is not cut off when it is already complete.
    host.clock.after(CAP_CHECK_DELAY_MS, () => {
      if (!this.isClosed) host.ledger.guarded(() => enforceCaps(host, task, isUnpriced));
    });
  }
}
