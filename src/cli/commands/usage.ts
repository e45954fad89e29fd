import {
  counted,
  formatCost,
  formatTokens,
  type HistoryFilters,
  type UsageAmount,
  type UsageGroup,
  type UsageRow,
} from "../../client/index.ts";
import { shortId } from "../../protocol/identity.ts";
import { type HostOptions, withHost } from "../connection.ts";
import { ownTimeZone } from "../dates.ts";
import { filterHint, historyFilters } from "../history-filters.ts";
import { note, printJson, printTable, shorten } from "../output.ts";

const MAX_TITLE_LENGTH = 50;

export function main(options: HostOptions & HistoryFilters & { by?: UsageGroup[]; json?: boolean }): Promise<void> {
  return withHost(options, async (client) => {
    const { by = ["day"] } = options;
    const report = await client.request("x-hostler/usage", { ...historyFilters(options), by, timeZone: ownTimeZone() });
    if (options.json) return printJson(report);
    if (report.rows.length === 0) return note(`No usage.${filterHint(options)}`, "dim");

    printTable(
      [...by.map((group) => group.toUpperCase()), "INPUT", "OUTPUT", "CACHE READ", "TOKENS", "COST"],
      [
        ...report.rows.map((row) => [...by.map((group) => labelOf(row, group)), ...amounts(row)]),
        [...by.map((_, index) => (index === 0 ? "total" : "")), ...amounts(report.total)],
      ],
    );
    if (report.omitted > 0) note(`The total includes ${counted(report.omitted, "smaller row")} not shown.`, "dim");
  });
}

function labelOf(row: UsageRow, group: UsageGroup): string {
  const value = row[group] || "unknown";
  return group === "tree" ? `${shortId(value)} ${shorten(row.title ?? "(deleted)", MAX_TITLE_LENGTH)}` : value;
}

function amounts(amount: UsageAmount): string[] {
  const counts = [amount.inputTokens, amount.outputTokens, amount.cacheReadTokens, amount.tokens];
  return [...counts.map((tokens) => formatTokens({ ...amount, tokens })), formatCost(amount)];
}
