import { createHash, randomUUID } from "node:crypto";
import type { HostToolCall, PermissionDecision } from "../agents/agent.ts";
import type { ConfirmationRequest } from "../host/confirmations.ts";
import { type Objection, objectionTo } from "../host/delegation/authority.ts";
import { Shortage } from "../host/delegation/errands-route.ts";
import type { CallControls, Host } from "../host/host.ts";
import type { ToolCard } from "../host/tool-card.ts";
import { TURN_ENDED } from "../host/turns.ts";
import { invalid } from "../protocol/errors.ts";
import { shortId } from "../protocol/identity.ts";
import { fieldsOf } from "../protocol/json.ts";
import type { Chat } from "../store/records.ts";
import { parseInput } from "./input.ts";
import type { Approval, HostTool, Outcome, Plan, ToolContext } from "./tool.ts";

const CALLED_OFF = "The caller gave up on this call.";

type Request = ConfirmationRequest & { details: string };

/** One call of a host tool: validate, resolve, guard, confirm, guard again, act, answer. It refuses by throwing. */
export class Invocation implements ToolContext {
  readonly host: Host;
  readonly card: ToolCard;
  readonly signal: AbortSignal | undefined;
  readonly #onProgress: CallControls["onProgress"] | undefined;
  readonly #tool: HostTool;
  readonly #input: unknown;
  /** The key under which the outcome is stored, for a tool that acts once. */
  readonly #receipt: string | undefined;

  constructor(host: Host, tool: HostTool, card: ToolCard, call: HostToolCall, controls?: CallControls) {
    this.host = host;
    this.card = card;
    this.signal = controls?.signal;
    this.#onProgress = controls?.onProgress;
    this.#tool = tool;
    this.#input = parseInput(tool, call.input);
    this.#receipt = tool.actsOnce ? (requestKey(tool, this.#input) ?? callKey(call)) : undefined;
  }

  readonly caller = (): Chat => {
    if (!this.card.current()) throw invalid(TURN_ENDED);
    if (this.signal?.aborted) throw invalid(CALLED_OFF);
    return this.host.ledger.chat(this.card.chatId);
  };

  async run(): Promise<string> {
    const first = this.#firstOutcome();
    return first ? this.#answer(first) : this.#carryOut(await this.#tool.plan(this, this.#input));
  }

  /** `granted` is what the person has just allowed. If the guards now describe something else, they are asked again. */
  async #carryOut(plan: Plan, granted?: string): Promise<string> {
    // A parallel call with the same request id may have acted while this one waited.
    const first = this.#firstOutcome();
    if (first) return this.#answer(first);

    let request: Request | undefined;
    try {
      request = this.#confirmationFor(plan);
    } catch (error) {
      if (!(error instanceof Shortage)) throw error;
      await error.relief(this.signal);
      return this.#carryOut(plan, granted);
    }
    if (!request || request.details === granted) return this.#answer(this.#act(plan));
    const decision = await this.#ask(request);
    if (!decision.allowed) throw invalid(decision.reason);
    return this.#carryOut(plan, request.details);
  }

  #ask(request: ConfirmationRequest): Promise<PermissionDecision> {
    const { host, card } = this;
    const decision = host.confirmations.ask(card, request);
    this.signal?.addEventListener("abort", () => {
      host.confirmations.withdraw(card.chatId, card.id, { allowed: false, reason: CALLED_OFF });
    });
    const command = `hostler approve ${shortId(card.chatId)}`;
    this.#onProgress?.(`${request.title} Waiting for the user, who can allow it with \`${command}\`.`);
    return decision;
  }

  /** Runs the guards. Absent when no person is needed. */
  #confirmationFor(plan: Plan): Request | undefined {
    const caller = this.caller();
    const approval = plan.guard?.();
    const objection = approval && this.#objectionTo(approval, caller);
    if (!approval || !objection) return undefined;
    return {
      title: approval.title,
      details: [...objection.warnings, approval.details].join("\n"),
      wider: objection.wider,
      reach: "intents" in approval ? approval.intents : approval.reach,
      isAllowed: () => {
        try {
          return !this.#confirmationFor(plan);
        } catch {
          return false; // a guard now refuses it, and will say so once the person has answered
        }
      },
    };
  }

  #objectionTo(approval: Approval, caller: Chat): Objection | undefined {
    if ("wider" in approval) return { warnings: [], wider: approval.wider };
    return approval.intents.map((intent) => objectionTo(this.host, caller, this.#tool.name, intent)).find(Boolean);
  }

  #act(plan: Plan): Outcome {
    const { ledger } = this.host;
    const act = () => {
      this.card.run();
      const outcome = plan.act();
      if (this.#receipt) this.host.store.receipts.set(this.card.chatId, this.#receipt, outcome);
      return outcome;
    };
    // A power cut ends a hosted agent's turn too, but an outside caller may live on and rely on what it was told.
    return this.#tool.actsOnce && this.caller().outside ? ledger.transactDurably(act) : ledger.transact(act);
  }

  async #answer(outcome: Outcome): Promise<string> {
    this.card.run();
    // The act may have met a cap and so ended the turn, but it was done all the same.
    const more = this.card.current() && (await this.#tool.follow?.(this, outcome, this.#input));
    const { sentence, data } = outcome;
    return [sentence, (data ?? more) && JSON.stringify({ ...data, ...more })].filter(Boolean).join("\n");
  }

  #firstOutcome(): Outcome | undefined {
    return this.#receipt ? this.host.store.receipts.get<Outcome>(this.card.chatId, this.#receipt) : undefined;
  }
}

/** Some model servers number their calls afresh in each reply, so an id alone does not make a repeat. */
export function callKey({ id = randomUUID(), name, input }: HostToolCall): string {
  return `call:${digest([id, name, input])}`;
}

function requestKey({ name }: HostTool, input: unknown): string | undefined {
  const { requestId } = fieldsOf(input);
  return requestId === undefined ? undefined : `request:${digest([name, requestId])}`;
}

const digest = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("base64url");
