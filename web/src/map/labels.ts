// How the map writes what a chat is and what it has used.
import { formatCost, formatTokens, type Spending } from "hostler/client";

/** A cost that a runtime does not report is left out. */
export function describeSpending(spending: Spending, unit = " tokens"): string {
  const tokens = formatTokens(spending) + unit;
  return spending.costUnknown && spending.costUsd === 0 ? tokens : `${tokens} · ${describeCost(spending)}`;
}

/** Where some turns reported none, it is the least that the cost can be. */
export function describeCost(spending: Spending): string {
  const isPartial = spending.costUnknown && spending.costUsd > 0;
  return isPartial ? `≥ ${formatCost({ ...spending, costUnknown: false })}` : formatCost(spending);
}
