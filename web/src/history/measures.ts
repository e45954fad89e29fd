// The two things that usage can be drawn by.
import type { Spending } from "hostler/client";
import { formatCount, formatDollars } from "../ui/amounts.ts";

export const MEASURES = [
  {
    value: "tokens",
    label: "Tokens",
    of: ({ tokens }: Spending) => tokens,
    format: formatCount,
  },
  {
    value: "cost",
    label: "Cost",
    of: ({ costUsd }: Spending) => costUsd,
    format: formatDollars,
  },
] as const;

export type Measure = (typeof MEASURES)[number];
