/** What usage can be added up by. A `day` reads 2030-01-31, and a `tree` is the URI of the chat at its root. */
export const USAGE_GROUPS = ["day", "project", "agent", "model", "tree"] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];
