import { createHash, randomUUID } from "node:crypto";
import * as z from "zod";
import {
  type Agent,
  AgentError,
  type HostToolCall,
  type HostToolDefinition,
  type HostToolResult,
} from "../agents/agent.ts";
import type { ConfirmationRequest } from "../host/confirmations.ts";
import { objectionTo } from "../host/delegation/authority.ts";
import { LimitError, reportLimit } from "../host/delegation/limits.ts";
import type { Host, HostTools } from "../host/host.ts";
import { sessionOf } from "../host/targets.ts";
import { clip } from "../host/text.ts";
import { ToolCard } from "../host/tool-card.ts";
import { invalid, ProtocolError } from "../protocol/errors.ts";
import type { ChatId } from "../protocol/identity.ts";
import type { Chat } from "../store/records.ts";
import { parseInput } from "./input.ts";
import type { HostTool, Outcome, Plan, ToolContext } from "./tool.ts";

const MAX_ERROR_CHARACTERS = 3000;

/** Every host tool passes through here: validate, resolve, guard, confirm, guard again, act, answer. */
export class Pipeline implements HostTools {
  readonly #host: Host;
  readonly #tools: HostTool[];
  readonly #definitions = new Map<Agent, HostToolDefinition[]>();
  /** The calls of each running turn, so that a runtime that repeats one gets neither a second card nor a second act. */
  readonly #calls = new WeakMap<object, Map<string, Promise<HostToolResult>>>();

  constructor(host: Host, tools: HostTool[]) {
    this.#host = host;
    this.#tools = tools;
  }

  definitions(agent: Agent): HostToolDefinition[] {
    let definitions = this.#definitions.get(agent);
    if (!definitions) this.#definitions.set(agent, (definitions = this.#offeredTo(agent).map(define)));
    return definitions;
  }

  call(chatId: ChatId, call: HostToolCall): Promise<HostToolResult> {
    const chat = this.#host.ledger.findChat(chatId);
    if (!chat?.state.activeTurn)
      return Promise.resolve({ ok: false, text: "The turn has ended, so nothing was done." });
    const key = callKey(call);
    // A turn's message is the one object that stays the same while it runs.
    const turn = chat.state.activeTurn.message;
    const calls = this.#calls.get(turn) ?? new Map<string, Promise<HostToolResult>>();
    const result = calls.get(key) ?? this.#answer(chat, call, key);
    this.#calls.set(turn, calls.set(key, result));
    return result;
  }

  async #answer(chat: Chat, call: HostToolCall, key: string): Promise<HostToolResult> {
    const host = this.#host;
    let card: ToolCard | undefined;
    let result: HostToolResult;
    try {
      const tool = this.#offeredTo(host.catalog.agent(sessionOf(host, chat).agent)).find(
        ({ name }) => name === call.name,
      );
      if (!tool) throw invalid(`There is no tool named ${call.name}.`);
      card = new ToolCard(host, chat, {
        id: call.id ?? randomUUID(),
        name: tool.name,
        title: tool.title,
        input: JSON.stringify(call.input ?? {}),
      });
      result = { ok: true, text: await this.#run(tool, card, call.input, key) };
    } catch (error) {
      result = { ok: false, text: this.#explain(chat.id, error) };
    }
    host.ledger.guarded(() => card?.finish(result.ok, result.text));
    return result;
  }

  async #run(tool: HostTool, card: ToolCard, rawInput: unknown, callKey: string): Promise<string> {
    const host = this.#host;
    const caller = () => {
      if (!card.current()) throw invalid("The turn has ended, so nothing was done.");
      return host.ledger.chat(card.chatId);
    };
    const context: ToolContext = { host, caller };
    const input = parseInput(tool, rawInput);
    const receipt = tool.actsOnce ? (requestKey(tool, input) ?? callKey) : undefined;
    const firstOutcome = () => (receipt ? host.store.receipts.get<Outcome>(card.chatId, receipt) : undefined);

    let outcome = firstOutcome();
    const plan = outcome ? undefined : await tool.plan(context, input);
    let granted: string | undefined;
    // A parallel call with the same request id may act while this one waits, so look again each time round.
    while (plan && !(outcome ??= firstOutcome())) {
      const request = this.#confirmationFor(tool, plan, context);
      if (request && request.details !== granted) {
        const decision = await host.confirmations.ask(card, request);
        if (!decision.allowed) throw invalid(decision.reason);
        granted = request.details;
        continue;
      }
      outcome = host.ledger.transact(() => {
        card.run();
        const done = plan.act();
        if (receipt) host.store.receipts.set(card.chatId, receipt, done);
        return done;
      });
    }
    card.run();
    return render(outcome ?? {}, await tool.follow?.(context, outcome ?? {}, input));
  }

  /** Runs the guards. Absent when no person is needed. */
  #confirmationFor(
    tool: HostTool,
    plan: Plan,
    context: ToolContext,
  ): (ConfirmationRequest & { details: string }) | undefined {
    const caller = context.caller();
    const approval = plan.guard?.();
    const objection = approval?.intents
      .map((intent) => objectionTo(this.#host, caller, tool.name, intent))
      .find(Boolean);
    if (!approval || !objection) return undefined;
    return {
      title: approval.title,
      details: [...objection.warnings, approval.details].join("\n"),
      wider: objection.wider,
      isAllowed: () => {
        try {
          return !this.#confirmationFor(tool, plan, context);
        } catch {
          return false; // a guard now refuses it, and will say so once the person has answered
        }
      },
    };
  }

  #explain(chat: ChatId, error: unknown): string {
    const host = this.#host;
    if (error instanceof LimitError) host.ledger.guarded(() => reportLimit(host, error.reached, chat));
    if (error instanceof ProtocolError || error instanceof AgentError) return clip(error.message, MAX_ERROR_CHARACTERS);
    host.log.error({ err: error, chat }, "a host tool failed");
    return "The host could not carry out this call. Its log says why.";
  }

  #offeredTo(agent: Agent): HostTool[] {
    return this.#tools.filter((tool) => tool.isOfferedTo?.(agent) ?? true);
  }
}

function define({ name, description, input }: HostTool): HostToolDefinition {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  return { name, description, inputSchema };
}

/** Some model servers number their calls afresh in each reply, so an id alone does not make a repeat. */
function callKey({ id = randomUUID(), name, input }: HostToolCall): string {
  return `call:${digest([id, name, input])}`;
}

function requestKey({ name }: HostTool, input: unknown): string | undefined {
  const requestId = input instanceof Object && "requestId" in input ? input.requestId : undefined;
  return requestId === undefined ? undefined : `request:${digest([name, requestId])}`;
}

const digest = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("base64url");

function render({ sentence, data }: Outcome, more: object | undefined): string {
  return [sentence, (data ?? more) && JSON.stringify({ ...data, ...more })].filter(Boolean).join("\n");
}
