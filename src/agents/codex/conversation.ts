import { EventEmitter, once } from "node:events";
import type { AdapterSetup } from "../adapter-setup.ts";
import type {
  Conversation,
  ConversationContext,
  ConversationStart,
  PermissionDecision,
  Prompt,
  TurnSettings,
} from "../agent.ts";
import type { AgentEvent, AgentFailure } from "../events.ts";
import type { LoadedItem } from "../loaded.ts";
import type { Membership } from "../shared-runtime.ts";
import { endpointFor } from "../transports.ts";
import type { AppServer, ThreadOwner } from "./app-server.ts";
import { EventTranslator, type Thread } from "./events.ts";
import { failureOf, resetOf, signInCure } from "./failures.ts";
import { listLoaded } from "./loaded.ts";
import { openThread, type LoadedThread } from "./open-thread.ts";
import { inputOf } from "./prompt.ts";
import { answerHook, answerRequest } from "./requests.ts";
import type { HookInput, Notification, ServerRequest } from "./wire.ts";

type TurnEnded = AgentEvent & { type: "turnEnded" };

export class CodexConversation implements Conversation, ThreadOwner {
  readonly #setup: AdapterSetup;
  readonly #context: ConversationContext;
  readonly #server: AppServer;
  readonly #leave: () => void;
  readonly #signInCure: string;
  readonly #translator: EventTranslator;
  /** Emits the id of each thread that Codex has unloaded. */
  readonly #unloads = new EventEmitter();
  #loaded!: LoadedThread;
  #reportedHandle: string | undefined;
  /** Set during a send. Until Codex says which turn took the prompt, an end may be that of a turn that it began itself. */
  #heldEnds: TurnEnded[] | undefined;
  /** Set from the wish to stop the turn until it has ended. */
  #stopping: { failure?: AgentFailure } | undefined;
  #closed = false;

  static async open(
    setup: AdapterSetup,
    context: ConversationContext,
    membership: Membership<AppServer>,
  ): Promise<Conversation> {
    const conversation = new CodexConversation(setup, context, membership);
    try {
      await conversation.#load(context.start, context.settings);
    } catch (error) {
      membership.leave();
      throw error;
    }
    membership.runtime.owners.add(conversation);
    return conversation;
  }

  private constructor(setup: AdapterSetup, context: ConversationContext, { runtime, leave }: Membership<AppServer>) {
    this.#setup = setup;
    this.#context = context;
    this.#server = runtime;
    this.#leave = leave;
    this.#signInCure = signInCure(setup.settings, context.settings.model);
    this.#translator = new EventTranslator(context.cwd, this.#signInCure);
  }

  async send(prompt: Prompt, settings: TurnSettings): Promise<void> {
    const heldEnds: TurnEnded[] = [];
    this.#heldEnds = heldEnds;
    this.#stopping = undefined;
    const turnId = await this.#startTurn(prompt, settings).finally(() => (this.#heldEnds = undefined));
    // Only now, since a thread that has had no turn cannot be resumed.
    if (this.#reportedHandle !== this.#threadId) {
      this.#reportedHandle = this.#threadId;
      this.#emit({ type: "handle", handle: this.#threadId });
    }
    const end = heldEnds.find(({ checkpoint }) => checkpoint === turnId);
    if (end) this.#emit(end);
  }

  async asksBeforeWriting(): Promise<boolean> {
    return !this.#loaded.mayHaveHooks;
  }

  async steer(prompt: Prompt): Promise<boolean> {
    const threadId = this.#threadId;
    const expectedTurnId = this.#translator.threads.get(threadId)?.turnId;
    if (!expectedTurnId) return false;
    const input = await inputOf(this.#server.rpc, prompt, this.#context);
    return this.#server.rpc.request("turn/steer", { threadId, expectedTurnId, input }).then(
      () => true,
      () => false,
    );
  }

  async cancel(): Promise<void> {
    this.#stopping ??= {};
    await this.#interruptAll();
  }

  async isBusy(): Promise<boolean> {
    const { thread } = await this.#server.rpc.request("thread/read", { threadId: this.#threadId });
    return thread.status.type === "active";
  }

  listLoaded(): Promise<LoadedItem[]> {
    return listLoaded(this.#server, this.#loaded, this.#context.cwd);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#unload();
    this.#server.owners.delete(this);
    this.#leave();
  }

  owns(threadId: string): boolean {
    return this.#translator.threads.has(threadId);
  }

  onNotification(notification: Notification): void {
    const { method, params } = notification;
    if (method === "error" && params.willRetry && params.threadId === this.#threadId) {
      const failure = failureOf(params.error, this.#signInCure);
      // Codex would try a rejected key again and again.
      if (failure.kind === "signedOut") {
        this.#stopping ??= { failure };
        return void this.#interruptAll();
      }
    }
    for (const event of this.#translator.translate(notification)) {
      if (method === "turn/completed" && event.type === "turnEnded" && event.failure) {
        event.failure.resetsAtMs = resetOf(params.turn.error, this.#server.rateLimits);
      }
      this.#emit(event);
    }
    if (method === "mcpServer/startupStatus/updated") this.#emit({ type: "loadedChanged" });
    if (method === "thread/closed") this.#unloads.emit(params.threadId);
    // A turn that was cancelled before it began could not be interrupted then.
    if (method === "turn/started" && this.#stopping) void this.#interruptAll();
  }

  async onRequest(request: ServerRequest): Promise<unknown> {
    return answerRequest(this.#context, this.#thread(request.params.threadId), request);
  }

  async onHook(input: HookInput): Promise<PermissionDecision> {
    return answerHook(this.#context, this.#thread(input.agent_id ?? input.session_id), input);
  }

  get #threadId(): string {
    return this.#loaded.thread.id;
  }

  #thread(id: string): Thread {
    const thread = this.#translator.threads.get(id);
    if (!thread) throw new Error("The chat has no such subagent.");
    return thread;
  }

  #emit(event: AgentEvent): void {
    if (this.#closed) return;
    if (event.type !== "turnEnded") return this.#context.emit(event);
    if (this.#heldEnds) return void this.#heldEnds.push(event);
    const failure = this.#stopping?.failure ?? event.failure;
    this.#stopping = undefined;
    this.#context.emit({ ...event, failure });
  }

  async #startTurn(prompt: Prompt, settings: TurnSettings): Promise<string> {
    if (this.#loaded.atFullLevel !== (settings.level === "full")) {
      await this.#unload();
      await this.#load({ kind: "resume", handle: this.#threadId }, settings);
    }
    const { turn } = await this.#server.rpc.request("turn/start", {
      threadId: this.#threadId,
      input: await inputOf(this.#server.rpc, prompt, this.#context),
      model: settings.model?.id,
      effort: await this.#effortFor(settings),
      // Each call has been put to the host. Codex's sandbox would only undo what was approved, and not every system has it.
      sandboxPolicy: { type: "dangerFullAccess" },
    });
    return turn.id;
  }

  /** A thread keeps its last effort, so going back to the default means naming it. */
  async #effortFor({ effort, model }: TurnSettings): Promise<string | undefined> {
    const loaded = this.#loaded;
    const wanted = effort ?? loaded.configuredEffort;
    if (!wanted && !loaded.reasoningEffort) return undefined;
    const modelId = model?.id ?? loaded.model;
    loaded.reasoningEffort =
      wanted ??
      (await this.#server.listModels()).find((each) => each.model === modelId)?.defaultReasoningEffort ??
      null;
    return loaded.reasoningEffort ?? undefined;
  }

  async #load(start: ConversationStart, settings: TurnSettings): Promise<void> {
    const endpoint = endpointFor(this.#setup, settings.model);
    this.#loaded = await openThread(this.#server, this.#context, { start, settings, endpoint });
    this.#translator.addThread(this.#threadId);
  }

  /**
   * Ends the threads' commands and MCP servers. A thread that stayed loaded would keep its old endpoint and trust
   * through the next resume, so this waits until it has gone, or until the host gives up on the process.
   */
  async #unload(): Promise<void> {
    await this.#interruptAll();
    await this.#forEachThread("unload", async ({ id, subagent }) => {
      const unloaded = once(this.#unloads, id);
      const { status } = await this.#server.rpc.request("thread/unsubscribe", { threadId: id });
      if (status === "unsubscribed" && !subagent) await Promise.race([unloaded, this.#server.exited]);
    });
    for (const event of this.#translator.forgetThreads()) this.#emit(event);
  }

  /** Stops the chat's turn and its subagents', with the commands that they are waiting for. Never rejects. */
  #interruptAll(): Promise<void> {
    const { rpc } = this.#server;
    return this.#forEachThread("interrupt", async ({ id: threadId, turnId, calls }) => {
      if (!turnId) return;
      const awaited = new Set(
        [...calls.values()].filter(({ phase }) => phase !== "background").map(({ use }) => use.id),
      );
      await rpc.request("turn/interrupt", { threadId, turnId });
      if (awaited.size === 0) return;
      const { data } = await rpc.request("thread/backgroundTerminals/list", { threadId });
      for (const { itemId, processId } of data) {
        if (awaited.has(itemId)) await rpc.request("thread/backgroundTerminals/terminate", { threadId, processId });
      }
    });
  }

  /** A refusal mostly means that the turn or the process has ended already. The host copes with one that has not. */
  async #forEachThread(verb: string, act: (thread: Thread) => Promise<void>): Promise<void> {
    const report = (err: unknown) => this.#setup.log.debug({ err }, `Could not ${verb} a Codex thread`);
    const threads = [...this.#translator.threads.values()];
    // The subagents first, so that the host does not find one still at work when the chat's turn has ended.
    for (const group of [threads.filter(({ subagent }) => subagent), threads.filter(({ subagent }) => !subagent)]) {
      await Promise.all(group.map((thread) => act(thread).catch(report)));
    }
  }
}
