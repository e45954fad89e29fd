// One chat, in a Claude process of its own.
import { randomUUID } from "node:crypto";
import type { SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import type { Logger } from "pino";
import type { AdapterSetup } from "../adapter-setup.ts";
import { AgentError, type Conversation, type ConversationContext, type Prompt, type TurnSettings } from "../agent.ts";
import type { AgentEvent } from "../events.ts";
import type { LoadedItem } from "../loaded.ts";
import { endpointFor } from "../transports.ts";
import { Translator } from "./events.ts";
import { hostToolServer } from "./host-tools.ts";
import { launchOptions, liveSettings, type LiveSettings } from "./launch-settings.ts";
import { strayHooksNotice } from "./launcher.ts";
import { listLoaded } from "./loaded.ts";
import { permissionOptions } from "./permissions.ts";
import { QUESTION_TOOL } from "./questions.ts";
import { ClaudeRuntime, loadSdk } from "./runtime.ts";
import { Tasks } from "./tasks.ts";
import { TurnTracker } from "./turn.ts";
import { makeStandIn, type StandIn } from "./untrusted-project.ts";
import { UsageMeter } from "./usage.ts";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;
/** Between two looks at the usage, where each costs a request to Anthropic. */
const SUBSCRIPTION_USAGE_GAP_MS = 30_000;

export async function openConversation(setup: AdapterSetup, context: ConversationContext): Promise<Conversation> {
  const endpoint = endpointFor(setup, context.settings.model);
  const sdk = await loadSdk(setup);
  const tasks = new Tasks();
  const standIn = context.trusted ? undefined : await makeStandIn(context.cwd, setup.env);
  let runtime: ClaudeRuntime | undefined;
  try {
    const options = {
      ...launchOptions(context, endpoint, standIn),
      ...permissionOptions(context, tasks),
      mcpServers: { hostler: hostToolServer(sdk, context) },
    };
    runtime = new ClaudeRuntime(sdk, setup, options, context.signal);
    await runtime.ready();
    const usage = new UsageMeter(context.start.kind === "new" ? {} : (await runtime.usage()).totals);
    return new ClaudeConversation(context, {
      runtime,
      standIn,
      tasks,
      usage,
      transport: endpoint?.name,
      log: setup.log,
    });
  } catch (error) {
    await runtime?.close();
    await standIn?.remove();
    throw error;
  }
}

interface Parts {
  runtime: ClaudeRuntime;
  standIn?: StandIn;
  tasks: Tasks;
  usage: UsageMeter;
  transport?: string;
  log: Logger;
}

class ClaudeConversation implements Conversation {
  readonly #context: ConversationContext;
  readonly #runtime: ClaudeRuntime;
  readonly #standIn: StandIn | undefined;
  readonly #log: Logger;
  readonly #turn = new TurnTracker();
  readonly #usage: UsageMeter;
  readonly #translator: Translator;
  /** Resolves, never rejects, when nothing of the conversation is left. */
  readonly #finished: Promise<void>;
  #applied: LiveSettings;
  #nextUsageAt = 0;
  #hasCheckedHooks = false;
  #closed = false;

  constructor(context: ConversationContext, { runtime, standIn, log, ...parts }: Parts) {
    this.#context = context;
    this.#runtime = runtime;
    this.#standIn = standIn;
    this.#log = log;
    this.#usage = parts.usage;
    this.#applied = liveSettings(context.settings, context.trusted);
    this.#translator = new Translator({
      ...parts,
      cwd: context.cwd,
      hiddenTools: new Set([QUESTION_TOOL, ...context.tools.map(({ name }) => name)]),
      turn: this.#turn,
      interrupt: () => void this.#interrupt(),
      reportUsage: () => void this.#reportUsage(),
    });
    this.#finished = this.#relayOutput()
      .finally(() => standIn?.remove())
      .catch((err: unknown) => log.warn({ err }, "Could not clear up after Claude"));
  }

  async send(prompt: Prompt, settings: TurnSettings): Promise<void> {
    const message = userMessage(prompt);
    const wanted = liveSettings(settings, this.#context.trusted);
    this.#turn.begin(message.uuid);
    try {
      await this.#apply(wanted);
    } catch (error) {
      this.#turn.abandon();
      throw error;
    }
    void this.#reportStrayHooks();
    this.#runtime.write(message);
  }

  async asksBeforeWriting({ text, literal }: Prompt): Promise<boolean> {
    // A slash command may have a shell command written into it.
    if (!literal && text.trimStart().startsWith("/")) return false;
    const { hooks, policy } = await this.#runtime.query.getHooksListing();
    return hooks.length + policy.policyHookCount === 0;
  }

  async steer(prompt: Prompt): Promise<boolean> {
    if (!this.#turn.isOpen || this.#turn.isStopping) return false;
    const message = userMessage(prompt);
    this.#turn.add(message.uuid);
    this.#runtime.write(message);
    return true;
  }

  async cancel(): Promise<void> {
    this.#turn.stop();
    await this.#interrupt();
  }

  async isBusy(): Promise<boolean> {
    // On hearing this, the host ends the turn by itself.
    if (this.#translator.isIdle) this.#turn.abandon();
    return !this.#translator.isIdle;
  }

  listLoaded(): Promise<LoadedItem[]> {
    return listLoaded(this.#runtime.query, this.#standIn);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#runtime.close();
    await this.#finished;
  }

  /** Sends only what has changed: Claude notes each choice of model, and takes a null to overrule the user's settings. */
  async #apply(wanted: LiveSettings): Promise<void> {
    const changes = Object.entries(wanted).filter(([key, value]) => value !== this.#applied[key as keyof LiveSettings]);
    if (changes.length > 0) await this.#runtime.query.applyFlagSettings(Object.fromEntries(changes));
    this.#applied = wanted;
  }

  async #interrupt(): Promise<void> {
    try {
      const receipt = await this.#runtime.query.interrupt({ cancelQueued: true });
      this.#turn.settle(receipt?.cancelled ?? []);
      if (receipt?.cancelled?.length) this.#emit(this.#turn.endIfDone());
    } catch (err) {
      // The process has gone, which `relayOutput` reports.
      this.#log.debug({ err }, "Could not interrupt Claude");
    }
  }

  /** Once in a chat, and beside its first turn, which does not wait. */
  async #reportStrayHooks(): Promise<void> {
    if (!this.#standIn || this.#hasCheckedHooks || this.#context.start.kind === "resume") return;
    this.#hasCheckedHooks = true;
    try {
      const { hooks } = await this.#runtime.query.getHooksListing();
      const text = strayHooksNotice(hooks, this.#standIn.launcher !== undefined);
      if (text && this.#turn.isOpen) this.#emit([{ type: "notice", text }]);
    } catch (err) {
      this.#log.debug({ err }, "Could not ask Claude for its hooks");
    }
  }

  /** Whatever this misses is counted the next time, or when the run ends. */
  async #reportUsage(): Promise<void> {
    if (Date.now() < this.#nextUsageAt) return;
    try {
      const { totals, fetchesLimits } = await this.#runtime.usage();
      if (fetchesLimits) this.#nextUsageAt = Date.now() + SUBSCRIPTION_USAGE_GAP_MS;
      if (this.#turn.isOpen) this.#emit(this.#usage.advance(totals));
    } catch (err) {
      this.#log.debug({ err }, "Could not ask Claude for its usage");
    }
  }

  async #relayOutput(): Promise<void> {
    try {
      for await (const output of this.#runtime.query) this.#emit(this.#translator.translate(output));
    } catch (err) {
      // The report of the exit says more than the SDK's error does.
      this.#log.debug({ err }, "Claude's output ended in an error");
    }
    this.#emit([{ type: "exited", failure: await this.#runtime.close() }]);
  }

  #emit(events: AgentEvent[]): void {
    if (this.#closed || this.#context.signal.aborted) return;
    for (const event of events) this.#context.emit(event);
  }
}

function userMessage({ text, literal, images }: Prompt) {
  const content = [...images.map(imageBlock), ...(text ? [{ type: "text" as const, text }] : [])];
  return {
    type: "user",
    uuid: randomUUID(),
    parent_tool_use_id: null,
    message: { role: "user", content },
    ...(literal ? { client_composed: true } : { origin: { kind: "human" } }),
  } satisfies SDKUserMessage;
}

function imageBlock({ mediaType, base64 }: Prompt["images"][number]) {
  const type = IMAGE_TYPES.find((known) => known === mediaType);
  if (!type) throw new AgentError("failed", `Claude cannot read ${mediaType}. Send a PNG, JPEG, GIF or WebP image.`);
  return { type: "image", source: { type: "base64", media_type: type, data: base64 } } as const;
}
