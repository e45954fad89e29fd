import type { UsageAmount } from "../protocol/requests/history.ts";
import { USAGE_SLOT_MS } from "./schema/usage.ts";
import { Table } from "./table.ts";

export interface Spender {
  /** The id of the chat at the root of the tree. */
  tree: string;
  project: string;
  agent: string;
  /** Empty if the runtime named none. */
  model: string;
}

type Amount = Omit<UsageAmount, "tokens">;

export interface UsageSlot extends Spender, Omit<Amount, "costUnknown"> {
  slotMs: number;
  costUnknown: 0 | 1;
}

export const slotAt = (ms: number): number => ms - (ms % USAGE_SLOT_MS);

/** What each spender used in each quarter of an hour. */
export class UsageTable extends Table {
  add(atMs: number, { tree, project, agent, model }: Spender, amount: Amount): void {
    this.database.run(
      `INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         input_tokens = input_tokens + excluded.input_tokens,
         output_tokens = output_tokens + excluded.output_tokens,
         cache_read_tokens = cache_read_tokens + excluded.cache_read_tokens,
         cost_usd = cost_usd + excluded.cost_usd,
         cost_unknown = cost_unknown OR excluded.cost_unknown`,
      slotAt(atMs),
      tree,
      project,
      agent,
      model,
      amount.inputTokens,
      amount.outputTokens,
      amount.cacheReadTokens,
      amount.costUsd,
      Number(amount.costUnknown),
    );
  }

  /** About `rows` rows from `fromMs` on, oldest first. It never stops within a quarter of an hour. */
  page(fromMs: number, beforeMs: number, rows: number): UsageSlot[] {
    return this.database.rows(
      `SELECT slot_ms AS slotMs, tree, project, agent, model, input_tokens AS inputTokens, output_tokens AS outputTokens,
         cache_read_tokens AS cacheReadTokens, cost_usd AS costUsd, cost_unknown AS costUnknown
       FROM usage WHERE slot_ms >= ?1 AND slot_ms < min(?2, coalesce(
         (SELECT slot_ms + 1 FROM usage WHERE slot_ms >= ?1 ORDER BY slot_ms LIMIT 1 OFFSET ?3), ?2))
       ORDER BY slot_ms`,
      fromMs,
      beforeMs,
      rows,
    );
  }
}
