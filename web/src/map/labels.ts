// How the map writes what a chat is and what it has used.
import { formatCost, formatTokens, type Spending } from "hostler/client";
import { useAgents } from "../host/channel.ts";

export function useModelName(provider: string, id: string | undefined): string | undefined {
  const models = useAgents().find((agent) => agent.provider === provider)?.models;
  return models?.find((model) => model.id === id)?.name ?? id;
}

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

export function formatSeconds(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}
