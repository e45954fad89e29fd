// Makes OpenCode ask, whatever its allow rules say, and keeps its deny rules. Of the rules that match, the last wins.
// A session's rules come after its agent's, and a subagent inherits only those that deny.
import * as z from "zod";

/**
 * Matches every permission. As a config key that nobody else uses, it lands after the user's keys, and in a list of
 * rules it shows which are the host's.
 */
export const ASK_FOR_ALL = "**";

/** These ask, since only the host can tell where a path leads. A free read is answered at once. */
export const READING = ["read", "glob", "grep"];

/** These change nothing by themselves. A write or a command outside the folder asks again under its own name. */
export const HARMLESS = ["list", "lsp", "skill", "todowrite", "task", "external_directory", "doom_loop"];

export const ruleSchema = z.object({
  permission: z.string(),
  pattern: z.string(),
  action: z.enum(["allow", "ask", "deny"]),
});

export type Rule = z.infer<typeof ruleSchema>;

/** `own` are the rules of the session's agent, and `others` those of every agent that it could start. */
export function sessionRules(own: Rule[], others: Rule[][], hostTools: string[]): Rule[] {
  return [
    // First, so that only subagents are bound by them.
    ...others.flatMap(unaskedRules).map((rule): Rule => ({ ...rule, action: "deny" })),
    ...own.filter(({ permission }) => permission !== ASK_FOR_ALL).flatMap(askingRules),
    ...hostTools.map((permission): Rule => ({ permission, pattern: "*", action: "allow" })),
  ];
}

/** What an agent that the host did not find in the config files allows. As a subagent, it cannot be made to ask. */
function unaskedRules(rules: Rule[]): Rule[] {
  return rules
    .slice(rules.findLastIndex(({ permission }) => permission === ASK_FOR_ALL) + 1)
    .filter(({ permission, action }) => action === "allow" && ![...READING, ...HARMLESS].includes(permission));
}

function askingRules(rule: Rule): Rule[] {
  if (rule.action === "deny") return [rule];
  if (HARMLESS.includes(rule.permission)) return [{ ...rule, action: "allow" }];
  const harmless = rule.permission === "*" ? HARMLESS : [];
  return [
    { ...rule, action: "ask" },
    ...harmless.map((permission): Rule => ({ ...rule, permission, action: "allow" })),
  ];
}
