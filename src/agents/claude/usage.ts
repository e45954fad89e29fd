import type { AgentEvent, UsageIncrement } from "../events.ts";
import type { ModelTotals } from "./messages.ts";

const NOTHING: ModelTotals = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadInputTokens: 0,
  cacheCreationInputTokens: 0,
  costUSD: 0,
};

/** Turns Claude's running totals for each model, which include its subagents, into increments. */
export class UsageMeter {
  readonly #counted: Map<string, ModelTotals>;

  /** A resumed or forked conversation starts from the totals that its transcript saved. */
  constructor(startingTotals: Record<string, ModelTotals>) {
    this.#counted = new Map(Object.entries(startingTotals));
  }

  /** The model that read the most comes last, so that a turn is not put down to one that only helped. */
  advance(totals: Record<string, ModelTotals>): AgentEvent[] {
    const increments = Object.entries(totals).flatMap(([model, now]) => {
      const before = this.#counted.get(model) ?? NOTHING;
      const increment = { type: "usage" as const, model, ...difference(now, before) };
      // Totals fall only in a repeated or late message, or in the report of a crash.
      if (tokensRead(increment) + increment.outputTokens <= 0) return [];
      this.#counted.set(model, now);
      return increment;
    });
    return increments.sort((a, b) => tokensRead(a) - tokensRead(b));
  }

  reset(): void {
    this.#counted.clear();
  }
}

function difference(now: ModelTotals, before: ModelTotals): UsageIncrement {
  const gain = (key: Exclude<keyof ModelTotals, "costBasis">): number => Math.max(0, now[key] - before[key]);
  return {
    inputTokens: gain("inputTokens") + gain("cacheCreationInputTokens"),
    outputTokens: gain("outputTokens"),
    cacheReadTokens: gain("cacheReadInputTokens"),
    // For a model that it has no price for, Claude guesses.
    costUsd: now.costBasis === "unknown" ? undefined : gain("costUSD"),
  };
}

const tokensRead = ({ inputTokens, cacheReadTokens = 0 }: UsageIncrement): number => inputTokens + cacheReadTokens;
