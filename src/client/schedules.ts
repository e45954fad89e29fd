// What a schedule's entry says, for those that show it to a person.
import { type AutomationEntry, conditionOf, type SkippedRun } from "../protocol/automations.ts";
import { Meta, type TaskTerms } from "../protocol/extensions.ts";
import type { Message } from "../protocol/state.ts";

const SKIP_REASONS: Record<SkippedRun["reason"], string> = {
  overlap: "the run before was still at work",
  misfire: "the host was off or asleep",
};

export const termsIn = (message: Message): TaskTerms => (message._meta?.[Meta.terms] as TaskTerms | undefined) ?? {};

export const lastDayHasPassed = ({ definition }: AutomationEntry): boolean =>
  Date.parse(conditionOf(definition, "afterDate")?.date ?? "") <= Date.now();

/** The condition that has paused a schedule, if one has. */
export function pauseReasonOf(entry: AutomationEntry): string | undefined {
  const { definition, runCount = 0 } = entry;
  if (definition.enabled) return undefined;
  if (lastDayHasPassed(entry)) return "past its last day";
  return runCount >= (conditionOf(definition, "afterRuns")?.max ?? Infinity) ? "all its runs are used" : undefined;
}

export function lastSkipOf({ _meta }: AutomationEntry): { time: string; reason: string } | undefined {
  const skipped = _meta?.[Meta.skipped] as SkippedRun | undefined;
  return skipped && { time: skipped.scheduledFor, reason: SKIP_REASONS[skipped.reason] };
}
