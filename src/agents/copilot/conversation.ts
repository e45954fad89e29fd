import { randomUUID } from "node:crypto";
import type { CopilotSession, MessageOptions, SessionEvent } from "@github/copilot-sdk";
import type { Logger } from "pino";
import type { AdapterSetup } from "../adapter-setup.ts";
import type { Conversation, ConversationContext, Prompt, TurnSettings } from "../agent.ts";
import type { LoadedItem } from "../loaded.ts";
import type { Membership, SharedRuntime } from "../shared-runtime.ts";
import { endpointFor, type Endpoint } from "../transports.ts";
import { BackgroundCommands } from "./background.ts";
import { EventTranslator } from "./events.ts";
import { requestError } from "./failures.ts";
import { changesLoaded, listLoaded, setMcpServer } from "./loaded.ts";
import { permissionHandlers } from "./permissions.ts";
import { messageOptions } from "./prompt.ts";
import type { CopilotRuntime } from "./runtime.ts";
import { capabilitiesAt, openSession, sessionConfig } from "./session.ts";
import { setShellEnvironment } from "./shell-environment.ts";

export async function openConversation(
  setup: AdapterSetup,
  shared: SharedRuntime<CopilotRuntime>,
  context: ConversationContext,
): Promise<Conversation> {
  const endpoint = endpointFor(setup, context.settings.model);
  const hostTools = context.tools.map(({ name }) => name);
  const events = new EventTranslator(hostTools, endpoint?.name);
  const config = { ...sessionConfig(context, endpoint), ...permissionHandlers(context, events) };
  const membership = await shared.join(context);
  const { runtime } = membership;
  try {
    const session = await runtime.whileAlive(openSession(runtime.client, context, config));
    const removeScript = await runtime.whileAlive(setShellEnvironment(session, context));
    return new CopilotConversation({ context, membership, session, events, endpoint, removeScript, log: setup.log });
  } catch (error) {
    membership.leave();
    throw requestError(error);
  }
}

interface Parts {
  context: ConversationContext;
  membership: Membership<CopilotRuntime>;
  session: CopilotSession;
  events: EventTranslator;
  endpoint: Endpoint | undefined;
  removeScript: () => Promise<void>;
  log: Logger;
}

class CopilotConversation implements Conversation {
  readonly #parts: Parts;
  readonly #background = new BackgroundCommands();
  readonly #stopListening: () => void;
  /** Unknown after a resume, which may bring back an effort that is no longer wanted. */
  #applied: TurnSettings | undefined;
  #sending: Promise<unknown> = Promise.resolve();

  constructor(parts: Parts) {
    const { context, session } = parts;
    this.#parts = parts;
    this.#stopListening = session.on((event) => this.#receive(event));
    const emitHandle = () => context.emit({ type: "handle", handle: session.sessionId });
    if (context.start.kind === "fork") emitHandle();
    if (context.start.kind !== "new") return;
    this.#applied = context.settings;
    // A session is stored only once it has a message.
    const stop = session.on("user.message", () => {
      stop();
      emitHandle();
    });
  }

  send(prompt: Prompt, settings: TurnSettings): Promise<void> {
    return this.#request(async (session) => {
      await this.#apply(settings);
      await this.#submit(await messageOptions(session, prompt));
    });
  }

  steer(prompt: Prompt): Promise<boolean> {
    return this.#request(async (session) => {
      const message = await messageOptions(session, prompt);
      if (!this.#parts.events.isInTurn) return false;
      await this.#submit({ ...message, mode: "immediate" });
      return true;
    });
  }

  cancel(): Promise<void> {
    return this.#request(async (session) => {
      // An abort ends the background commands too. An interrupt spares them, and the subagents with them.
      if (!this.#background.isEmpty) {
        await session.rpc.cancelAllBackgroundAgents();
        if ((await session.rpc.interruptMainTurn({})).interrupted) return;
      }
      await session.abort();
    });
  }

  async isBusy(): Promise<boolean> {
    const { processing } = await this.#request((session) => session.rpc.metadata.isProcessing());
    if (!processing) this.#parts.events.forgetTurn();
    return processing;
  }

  listLoaded(): Promise<LoadedItem[]> {
    return listLoaded(this.#parts.session, this.#parts.context.cwd);
  }

  setMcpServer(name: string, running: boolean): Promise<void> {
    return setMcpServer(this.#parts.session, name, running);
  }

  async close(): Promise<void> {
    const { session, membership, removeScript } = this.#parts;
    this.#stopListening();
    try {
      await session.disconnect();
    } finally {
      membership.leave();
      await removeScript();
    }
  }

  /** One at a time, since the runtime ignores an abort that overtakes the prompt. */
  #request<Result>(work: (session: CopilotSession) => Promise<Result>): Promise<Result> {
    const { session, membership } = this.#parts;
    const result = this.#sending
      .then(() => membership.runtime.whileAlive(work(session)))
      .catch((error: unknown) => Promise.reject(requestError(error)));
    this.#sending = Promise.allSettled([result]);
    return result;
  }

  async #apply(settings: TurnSettings): Promise<void> {
    const { session, endpoint } = this.#parts;
    const { model, effort } = settings;
    if (!model || (model.id === this.#applied?.model?.id && effort === this.#applied.effort)) return;
    await session.rpc.model.switchTo({
      modelId: model.id,
      reasoningEffort: effort ?? null,
      modelCapabilities: capabilitiesAt(endpoint),
    });
    this.#applied = settings;
  }

  async #submit(message: MessageOptions): Promise<void> {
    const { session, events } = this.#parts;
    const clientTurnId = randomUUID();
    events.expectPrompt(clientTurnId);
    try {
      await session.send({ ...message, clientTurnId });
    } catch (error) {
      events.forgetPrompt(clientTurnId);
      throw error;
    }
  }

  #receive(event: SessionEvent): void {
    const { context, events } = this.#parts;
    for (const translated of events.translate(event)) context.emit(translated);
    if (event.type === "session.background_tasks_changed") void this.#reportBackground();
    if (changesLoaded(event)) context.emit({ type: "loadedChanged" });
  }

  async #reportBackground(): Promise<void> {
    const { context, session, log } = this.#parts;
    try {
      const { tasks } = await session.rpc.tasks.list();
      for (const change of this.#background.update(tasks)) context.emit(change);
    } catch (err) {
      // The session has closed or the process has gone, and the host knows of either.
      log.debug({ err }, "Could not list Copilot's background commands");
    }
  }
}
