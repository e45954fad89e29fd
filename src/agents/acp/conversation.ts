import { setImmediate } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import { AgentError } from "../agent.ts";
import type { Conversation, ConversationContext, Prompt, TurnSettings } from "../agent.ts";
import type { AgentFailure } from "../events.ts";
import type { LoadedItem } from "../loaded.ts";
import { closingOnFailure, startAgent, type AgentLink, type DeclaredAgent } from "./agent-link.ts";
import { commandsOf, contentOf, usageOf } from "./events.ts";
import { stopNotice } from "./failures.ts";
import { selectorOf } from "./session-options.ts";
import { openSession, type Session } from "./session.ts";
import type { SessionWatch } from "./side-channel.ts";
import { ToolCalls } from "./tool-calls.ts";

/** An agent ignores a cancel that overtakes its prompt, so it is sent again. */
const CANCEL_REPEAT_MS = 1000;
const CANCELLED: acp.RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

export async function openConversation(declared: DeclaredAgent, context: ConversationContext): Promise<Conversation> {
  // Unset while the session opens, which drops the history that `session/load` replays.
  let conversation: AcpConversation | undefined;
  // An agent may list its commands before it has finished opening the session.
  let earlyCommands: acp.SessionNotification | undefined;
  const client = acp
    .client()
    .onNotification("session/update", ({ params }) => {
      if (conversation) conversation.receive(params);
      else if (params.update.sessionUpdate === "available_commands_update") earlyCommands = params;
    })
    .onRequest("session/request_permission", ({ params }) => conversation?.decide(params) ?? CANCELLED);

  const { cwd, trusted, switchedOff, signal } = context;
  const link = await startAgent(declared, { cwd, trusted, switchedOff, signal, client, env: context.credential.env });
  return closingOnFailure(link, async () => {
    const session = await openSession(link, context);
    const watch = await link.sideChannel?.watch(session.sessionId, context);
    await drainOutput();
    conversation = new AcpConversation(link, session, watch, context);
    if (earlyCommands) conversation.receive(earlyCommands);
    return conversation;
  });
}

interface Turn {
  toolCalls: ToolCalls;
  cancelled: boolean;
}

class AcpConversation implements Conversation {
  readonly setMcpServer: Conversation["setMcpServer"];
  readonly #link: AgentLink;
  readonly #sessionId: string;
  readonly #watch: SessionWatch | undefined;
  readonly #context: ConversationContext;
  #options: acp.SessionConfigOption[];
  #commands: LoadedItem[] = [];
  #isNew: boolean;
  #turn: Turn | undefined;
  #closed = false;

  constructor(link: AgentLink, session: Session, watch: SessionWatch | undefined, context: ConversationContext) {
    this.setMcpServer = link.sideChannel?.setMcpServer.bind(link.sideChannel);
    this.#link = link;
    this.#sessionId = session.sessionId;
    this.#watch = watch;
    this.#context = context;
    this.#options = session.configOptions ?? [];
    this.#isNew = context.start.kind === "new";
    void link.exited.then((failure) => {
      this.#turn = undefined;
      if (!this.#closed && !context.signal.aborted) context.emit({ type: "exited", failure });
    });
  }

  async send(prompt: Prompt, settings: TurnSettings): Promise<void> {
    const turn = { toolCalls: new ToolCalls(this.#context), cancelled: false };
    this.#turn = turn;
    let blocks: acp.ContentBlock[];
    try {
      await this.#select("model", settings.model?.id);
      await this.#select("thought_level", settings.effort);
      blocks = await this.#blocksOf(prompt);
    } catch (error) {
      this.#turn = undefined;
      throw await this.#link.explain(error);
    }
    if (turn.cancelled) return this.#end(turn);
    if (this.#isNew) this.#announce();
    void this.#run(turn, blocks);
  }

  async cancel(): Promise<void> {
    const turn = this.#turn;
    if (!turn || turn.cancelled) return;
    turn.cancelled = true;
    const askToCancel = (): void => {
      if (this.#turn !== turn) return;
      this.#link.agent.notify("session/cancel", { sessionId: this.#sessionId }).then(
        () => setTimeout(askToCancel, CANCEL_REPEAT_MS).unref(),
        () => {
          // The process has gone, and `exited` says so.
        },
      );
    };
    askToCancel();
  }

  async isBusy(): Promise<boolean> {
    // ACP has no way to ask, so an unanswered prompt counts as work.
    return this.#watch?.isBusy() ?? this.#turn !== undefined;
  }

  async listLoaded(): Promise<LoadedItem[]> {
    const others = (await this.#link.sideChannel?.listLoaded()) ?? [];
    // In ACP a skill is one more command.
    const isSkill = ({ name }: LoadedItem) => others.some((other) => other.kind === "skill" && other.name === name);
    return [...this.#commands.filter((command) => !isSkill(command)), ...others];
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#link.close();
  }

  receive({ sessionId, update }: acp.SessionNotification): void {
    if (sessionId !== this.#sessionId) return;
    if (update.sessionUpdate === "config_option_update") this.#options = update.configOptions;
    else if (update.sessionUpdate === "available_commands_update") {
      this.#commands = commandsOf(update);
      this.#context.emit({ type: "loadedChanged" });
    } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      this.#turn?.toolCalls.update(update);
    } else {
      const content = contentOf(update);
      if (content && this.#turn) this.#context.emit(content);
    }
  }

  async decide({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const turn = this.#turn;
    const answered = await this.#watch?.answerTo(toolCall);
    if (!turn || turn.cancelled) return CANCELLED;
    const decision = answered ?? (await turn.toolCalls.ask(toolCall));
    if (turn.cancelled) return CANCELLED;
    if (!decision.allowed && !answered) await this.#watch?.deny(toolCall.toolCallId, decision.reason);
    // Never "always": the agent would stop asking, and the level may change.
    const option = options.find(({ kind }) => kind === (decision.allowed ? "allow_once" : "reject_once"));
    return option ? { outcome: { outcome: "selected", optionId: option.optionId } } : CANCELLED;
  }

  /** With no `wanted` value, goes back to the choice named "default" if there is one. */
  async #select(category: "model" | "thought_level", wanted: string | undefined): Promise<void> {
    const selector = selectorOf(this.#options, category);
    const value = wanted ?? selector?.choices.find((choice) => choice.value === "default")?.value;
    if (!selector || value === undefined || value === selector.current) return;
    const change = { sessionId: this.#sessionId, configId: selector.id, value };
    const { agent } = this.#link;
    const answer = await agent.request<acp.SetSessionConfigOptionResponse>("session/set_config_option", change);
    this.#options = answer.configOptions;
  }

  async #blocksOf({ text, literal, images }: Prompt): Promise<acp.ContentBlock[]> {
    if (images.length > 0 && !this.#link.capabilities.promptCapabilities?.image) {
      throw new AgentError("failed", "This agent takes no images. Send the message without them.");
    }
    const command = /^\s*\/(\S*)/.exec(text)?.[1];
    const isPlain = command !== undefined && (literal || (await this.#watch?.admitCommand(command)) === false);
    return [
      // ACP cannot mark text as plain, but an agent looks for a command only at its start.
      { type: "text", text: isPlain ? `Message:\n${text}` : text },
      ...images.map(({ mediaType, base64 }) => ({ type: "image" as const, mimeType: mediaType, data: base64 })),
    ];
  }

  #announce(): void {
    this.#isNew = false;
    this.#context.emit({ type: "handle", handle: this.#sessionId });
    if (this.#link.capabilities.mcpCapabilities?.http) return;
    const text = "This agent cannot reach an MCP server over HTTP, so it has none of the host's tools.";
    this.#context.emit({ type: "notice", text });
  }

  /** Never rejects. */
  async #run(turn: Turn, prompt: acp.ContentBlock[]): Promise<void> {
    try {
      const response = await this.#link.agent
        .request("session/prompt", { sessionId: this.#sessionId, prompt })
        .finally(drainOutput);
      const usage = this.#watch ? undefined : usageOf(response);
      if (usage) this.#context.emit({ type: "usage", ...usage });
      const text = stopNotice(response.stopReason);
      if (text && this.#turn === turn) this.#context.emit({ type: "notice", text });
      this.#end(turn);
    } catch (error) {
      const { kind, message } = await this.#link.explain(error, this.#watch?.failedStatus());
      // Some agents answer a cancelled prompt with an error.
      this.#end(turn, turn.cancelled ? undefined : { kind, message });
    }
  }

  #end(turn: Turn, failure?: AgentFailure): void {
    // The process has exited, or the host has given up on this turn and sent another.
    if (this.#turn !== turn) return;
    this.#turn = undefined;
    this.#context.emit({ type: "turnEnded", failure });
  }
}

/** An answer can overtake the updates that were sent before it, in the SDK or on the side channel. */
function drainOutput(): Promise<void> {
  return setImmediate();
}
