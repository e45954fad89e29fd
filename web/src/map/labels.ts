// How the map writes what a chat is and what it has used.
import { formatCost, formatTokens, type Spending } from "hostler/client";
import { useAgents } from "../host/channel.ts";

export function useModelName(provider: string, id: string | undefined): string | undefined {
  const models = useAgents().find((agent) => agent.provider === provider)?.models;
  return models?.find((model) => model.id === id)?.name ?? id;
}

export function describeSpending(spending: Spending): string {
  const cost = spending.costUnknown && spending.costUsd === 0 ? "cost unknown" : formatCost(spending);
  return `${formatTokens(spending)} tokens · ${cost}`;
}

export function formatSeconds(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}
