// How the page writes tokens and costs.
import { formatCost, formatTokens, type Spending } from "hostler/client";

export const formatCount = (tokens: number): string => formatTokens({ tokens, costUsd: 0, costUnknown: false });
export const formatDollars = (costUsd: number): string => formatCost({ tokens: 0, costUsd, costUnknown: false });

/** Where some turns reported none, it is the least that the cost can be. */
export function describeCost(spending: Spending): string {
  return spending.costUnknown && spending.costUsd > 0 ? `≥ ${formatDollars(spending.costUsd)}` : formatCost(spending);
}

/** A cost that a runtime does not report is left out. */
export function describeSpending(spending: Spending, unit = " tokens"): string {
  const tokens = formatTokens(spending) + unit;
  return spending.costUnknown && spending.costUsd === 0 ? tokens : `${tokens} · ${describeCost(spending)}`;
}
