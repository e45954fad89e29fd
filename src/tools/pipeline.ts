import { randomUUID } from "node:crypto";
import * as z from "zod";
import {
  type Agent,
  AgentError,
  type HostToolCall,
  type HostToolDefinition,
  type HostToolResult,
} from "../agents/agent.ts";
import { LimitError, reportLimit } from "../host/delegation/limits.ts";
import type { CallControls, Host, HostTools } from "../host/host.ts";
import { sessionOf } from "../host/targets.ts";
import { clip } from "../host/text.ts";
import { ToolCard } from "../host/tool-card.ts";
import { TURN_ENDED } from "../host/turns.ts";
import { invalid, ProtocolError } from "../protocol/errors.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { Chat } from "../store/records.ts";
import { callKey, Invocation } from "./invocation.ts";
import type { HostTool } from "./tool.ts";

const MAX_ERROR_CHARACTERS = 3000;

/** Every host tool passes through here, so that each call gets one card and one result, whatever goes wrong. */
export class Pipeline implements HostTools {
  readonly #host: Host;
  readonly #tools: HostTool[];
  readonly #outsideTools: HostTool[];
  readonly #definitions = new Map<HostTool, HostToolDefinition>();
  /** The calls of each running turn, so that a runtime that repeats one gets neither a second card nor a second act. */
  readonly #calls = new WeakMap<object, Map<string, Promise<HostToolResult>>>();

  constructor(host: Host, tools: HostTool[], outsideTools: HostTool[]) {
    this.#host = host;
    this.#tools = tools;
    this.#outsideTools = outsideTools;
  }

  definitions(caller: Agent | "outside"): HostToolDefinition[] {
    const offered =
      caller === "outside" ? this.#outsideTools : this.#tools.filter((tool) => tool.isOfferedTo?.(caller) ?? true);
    return offered.map((tool) => {
      let definition = this.#definitions.get(tool);
      if (!definition) this.#definitions.set(tool, (definition = define(tool)));
      return definition;
    });
  }

  call(chatId: ChatId, call: HostToolCall, controls?: CallControls): Promise<HostToolResult> {
    const chat = this.#host.ledger.findChat(chatId);
    if (!chat?.state.activeTurn) return Promise.resolve({ ok: false, text: TURN_ENDED });
    const key = callKey(call);
    // A turn's message is the one object that stays the same while it runs.
    const turn = chat.state.activeTurn.message;
    const calls = this.#calls.get(turn) ?? new Map<string, Promise<HostToolResult>>();
    const result = calls.get(key) ?? this.#answer(chat, call, controls);
    this.#calls.set(turn, calls.set(key, result));
    return result;
  }

  async #answer(chat: Chat, call: HostToolCall, controls?: CallControls): Promise<HostToolResult> {
    const host = this.#host;
    let card: ToolCard | undefined;
    let result: HostToolResult;
    try {
      const session = sessionOf(host, chat);
      // Not by its agent, which an edit of the settings may have removed since the turn began.
      const tool = (chat.outside ? this.#outsideTools : this.#tools).find(({ name }) => name === call.name);
      if (!tool) throw invalid(`There is no tool named ${call.name}.`);
      card = new ToolCard(host, chat, {
        id: call.id ?? randomUUID(),
        name: tool.name,
        title: tool.title,
        input: JSON.stringify(call.input ?? {}),
        ...tool.face?.(session, call.input),
      });
      result = { ok: true, text: await new Invocation(host, tool, card, call, controls).run() };
    } catch (error) {
      result = { ok: false, text: this.#explain(chat.id, error) };
    }
    host.ledger.guarded(() => {
      card?.finish(result.ok, result.text);
      // Its chat may have been waiting for others, or for a person.
      if (controls?.signal.aborted && card?.current()) host.scheduler.wakeTurn(chat.id);
    });
    return result;
  }

  #explain(chat: ChatId, error: unknown): string {
    const host = this.#host;
    if (error instanceof LimitError) host.ledger.guarded(() => reportLimit(host, error.reached, chat));
    if (error instanceof ProtocolError || error instanceof AgentError) return clip(error.message, MAX_ERROR_CHARACTERS);
    host.log.error({ err: error, chat }, "a host tool failed");
    return "The host could not carry out this call. Its log says why.";
  }
}

function define({ name, description, input }: HostTool): HostToolDefinition {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  return { name, description, inputSchema };
}
