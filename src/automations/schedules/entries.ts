import { type AutomationEntry, conditionOf, isRunActive } from "../../protocol/automations.ts";
import { Meta } from "../../protocol/extensions.ts";
import type { Automation } from "../../store/automations.ts";
import type { Store } from "../../store/store.ts";

/** A schedule as clients see it. */
export function entryOf(store: Store, automation: Automation): AutomationEntry {
  const { uri, definition, nextRunAt, runCount, skipped, createdAt, modifiedAt } = automation;
  const runs = store.automationRuns
    .of(uri)
    .map(({ state: { sessions, ...run } }) => ({ ...run, sessionCount: sessions.length }));
  return {
    resource: uri,
    definition,
    operations: runs.some(isRunActive) ? ["update", "remove"] : ["update", "remove", "run"],
    runs,
    nextRunAt,
    runCount: conditionOf(definition, "afterRuns") && runCount,
    createdAt,
    modifiedAt,
    _meta: skipped && { [Meta.skipped]: skipped },
  };
}
