import { setImmediate as nextTick } from "node:timers/promises";
import { invalid } from "../protocol/errors.ts";
import { type ChatId, chatUri } from "../protocol/identity.ts";
import type { ParamsOf } from "../protocol/messages.ts";
import type { UsageAmount, UsageReport, UsageRow } from "../protocol/requests/history.ts";
import type { UsageGroup } from "../protocol/usage.ts";
import { DamagedRecord } from "../store/faults.ts";
import { slotAt, type UsageSlot } from "../store/usage.ts";
import { projectKeys, readFilters } from "./history-filters.ts";
import type { Host } from "./host.ts";
import { titleOf } from "./targets.ts";

const SLICE_ROWS = 1000;
const MOST_ROWS = 5000;

export async function usageReport(host: Host, params: ParamsOf<"x-hostler/usage">): Promise<UsageReport> {
  const { by = ["day"] } = params;
  const { project, agent, sinceMs, untilMs } = readFilters(host, params);
  const dayOf = calendar(params.timeZone);
  const total = nothing();
  const groups = new Map<string, UsageRow>();
  for await (const slots of slices(host, slotAt(sinceMs), untilMs)) {
    for (const slot of slots) {
      if ((agent && slot.agent !== agent) || (project && !projectKeys(slot.project).includes(project))) continue;
      const values = by.map((group): [UsageGroup, string] => [
        group,
        group === "day" ? dayOf(slot.slotMs) : slot[group],
      ]);
      const key = values.join("\0");
      const row = groups.get(key) ?? { ...Object.fromEntries(values), ...nothing() };
      groups.set(key, row);
      for (const sum of [row, total]) addTo(sum, slot);
    }
  }
  const largest = [...groups.values()].sort((one, other) => other.tokens - one.tokens).slice(0, MOST_ROWS);
  const rows: UsageRow[] = [];
  for (const row of largest.sort((one, other) => (one.day ?? "").localeCompare(other.day ?? ""))) {
    if (rows.push(withTree(host, row)) % (SLICE_ROWS / 10) === 0) await nextTick();
  }
  return { rows, omitted: groups.size - rows.length, total };
}

async function* slices(host: Host, fromMs: number, beforeMs: number): AsyncGenerator<UsageSlot[]> {
  for (;;) {
    const slots = host.store.usage.page(fromMs, beforeMs, SLICE_ROWS);
    const last = slots.at(-1);
    if (!last) return;
    yield slots;
    fromMs = last.slotMs + 1;
    await nextTick();
  }
}

/** Gives the date of a time in the zone, and is quick when asked for the same time again. */
function calendar(timeZone: string | undefined): (ms: number) => string {
  let format: Intl.DateTimeFormat;
  try {
    // Sweden writes dates as ISO 8601 does.
    format = new Intl.DateTimeFormat("sv-SE", { timeZone });
  } catch {
    throw invalid(`"${timeZone}" is not a time zone. Give a name such as Europe/Paris or UTC.`);
  }
  let last = { ms: NaN, day: "" };
  return (ms) => (last = last.ms === ms ? last : { ms, day: format.format(ms) }).day;
}

const nothing = (): UsageAmount => ({
  tokens: 0,
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  costUsd: 0,
  costUnknown: false,
});

function addTo(sum: UsageAmount, slot: UsageSlot): void {
  sum.tokens += slot.inputTokens + slot.outputTokens;
  sum.inputTokens += slot.inputTokens;
  sum.outputTokens += slot.outputTokens;
  sum.cacheReadTokens += slot.cacheReadTokens;
  sum.costUsd += slot.costUsd;
  sum.costUnknown ||= slot.costUnknown === 1;
}

function withTree(host: Host, row: UsageRow): UsageRow {
  if (row.tree === undefined) return row;
  try {
    const root = host.store.chats.get(row.tree as ChatId);
    if (root) return { ...row, tree: root.uri, title: titleOf(host, root) };
  } catch (error) {
    if (!(error instanceof DamagedRecord)) throw error;
  }
  return { ...row, tree: chatUri(row.tree) };
}
