// The two things that usage can be drawn by.
import { formatCost, formatTokens, type Spending } from "hostler/client";

export const MEASURES = [
  {
    value: "tokens",
    label: "Tokens",
    of: ({ tokens }: Spending) => tokens,
    format: (tokens: number) => formatTokens({ tokens, costUsd: 0, costUnknown: false }),
  },
  {
    value: "cost",
    label: "Cost",
    of: ({ costUsd }: Spending) => costUsd,
    format: (costUsd: number) => formatCost({ tokens: 0, costUsd, costUnknown: false }),
  },
] as const;

export type Measure = (typeof MEASURES)[number];
