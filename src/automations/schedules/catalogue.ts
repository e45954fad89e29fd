// Creating, changing and removing schedules.
import { timestamp } from "../../host/clock.ts";
import type { Host } from "../../host/host.ts";
import { type AutomationDefinition, AUTOMATIONS_CHANNEL, conditionOf } from "../../protocol/automations.ts";
import { ErrorCode, invalid, ProtocolError } from "../../protocol/errors.ts";
import { sameJson } from "../../protocol/json.ts";
import type { AutomationsAction } from "../../protocol/reducers/automations.ts";
import { excerpt } from "../../protocol/schemas/parse.ts";
import type { Automation } from "../../store/automations.ts";
import { previewSchedule } from "./cron.ts";
import { entryOf } from "./entries.ts";
import { nextDueMs } from "./timetable.ts";

/** The channel's snapshot holds them all, and has to fit in a frame. */
const MAX_SCHEDULES = 100;
const MAX_DEFINITION_KB = 64;

export function getAutomation(host: Host, uri: string): Automation {
  const automation = host.store.automations.get(uri);
  if (automation) return automation;
  throw new ProtocolError(ErrorCode.notFound, `There is no schedule ${excerpt(uri)}. It may have been removed.`);
}

export function createAutomation(host: Host, uri: string, definition: AutomationDefinition): void {
  const { automations } = host.store;
  const old = automations.get(uri);
  // A client sends its action again if the echo was lost.
  if (old && sameJson(old.definition, definition)) return;
  if (old) throw new ProtocolError(ErrorCode.alreadyExists, `${uri} already exists.`);
  if (automations.count() >= MAX_SCHEDULES) throw invalid(`A host has at most ${MAX_SCHEDULES} schedules. Remove one.`);
  checkDefinition(host, definition);
  const [nowMs, now] = [host.clock.now(), timestamp(host.clock)];
  const cursor = { sinceMs: nowMs, plannedMs: nowMs, done: [] };
  saveAutomation(host, { uri, definition, createdAt: now, modifiedAt: now, cursor, runCount: 0 });
}

export function updateAutomation(host: Host, uri: string, changes: Partial<AutomationDefinition>): void {
  const old = getAutomation(host, uri);
  const definition = { ...old.definition, ...changes };
  checkDefinition(host, definition);
  const nowMs = host.clock.now();
  const isResumed = definition.enabled && !old.definition.enabled;
  // Times that passed while it was paused, or under other triggers, were not missed.
  const startsAfresh = isResumed || !sameJson(definition.triggers, old.definition.triggers);
  saveAutomation(host, {
    ...old,
    definition,
    modifiedAt: timestamp(host.clock),
    cursor: startsAfresh ? { ...old.cursor, sinceMs: nowMs, plannedMs: nowMs } : old.cursor,
    runCount: isResumed || !conditionOf(old.definition, "afterRuns") ? 0 : old.runCount,
  });
}

/** The sessions of its runs are kept, and one that is at work goes on as any other task. */
export function removeAutomation(host: Host, uri: string): void {
  for (const { state } of host.store.automationRuns.of(uri)) host.ledger.closeChannel(state.resource);
  host.store.automations.remove(uri);
}

export function isSpent({ definition, runCount }: Automation, nowMs: number): boolean {
  return runCount >= (conditionOf(definition, "afterRuns")?.max ?? Infinity) || nowMs >= endMs(definition);
}

/** Applies its disable conditions, works out when it is next due, and tells clients. */
export function saveAutomation(host: Host, automation: Automation): void {
  const enabled = automation.definition.enabled && !isSpent(automation, host.clock.now());
  const definition = { ...automation.definition, enabled };
  const dueMs = (enabled ? nextDueMs(definition.triggers, automation.cursor) : undefined) ?? Infinity;
  const nextRunAt = dueMs < endMs(definition) ? new Date(dueMs).toISOString() : undefined;
  const wakeMs = enabled ? Math.min(dueMs, endMs(definition)) : Infinity;
  host.store.automations.save({ ...automation, definition, nextRunAt }, wakeMs < Infinity ? wakeMs : undefined);
  announceAutomation(host, automation.uri);
}

export function announceAutomation(host: Host, uri: string): void {
  const action: AutomationsAction = {
    type: "automation/set",
    automation: entryOf(host.store, getAutomation(host, uri)),
  };
  host.ledger.publish({ channel: AUTOMATIONS_CHANNEL, action });
}

function checkDefinition(host: Host, definition: AutomationDefinition): void {
  if (Buffer.byteLength(JSON.stringify(definition)) > MAX_DEFINITION_KB * 1024) {
    throw invalid(`A schedule is at most ${MAX_DEFINITION_KB} KB. Put its prompt in a file, and name that.`);
  }
  for (const { schedule } of definition.triggers) previewSchedule(schedule, host.clock.now());
}

const endMs = (definition: AutomationDefinition): number => {
  const condition = conditionOf(definition, "afterDate");
  return condition ? Date.parse(condition.date) : Infinity;
};
