// The life of a run. Each step is stored before the next is taken, so a restart neither loses one nor repeats it.
import { randomUUID } from "node:crypto";
import { timestamp } from "../../host/clock.ts";
import { stopTask } from "../../host/delegation/control.ts";
import { OVER_LIMIT } from "../../host/delegation/limits.ts";
import type { Host } from "../../host/host.ts";
import { findChannel } from "../../host/targets.ts";
import { clip } from "../../host/text.ts";
import { AUTOMATION_CAPABILITIES, isRunActive, runUri } from "../../protocol/automations.ts";
import type { RunLifecycle, RunOrigin } from "../../protocol/automations.ts";
import { invalid } from "../../protocol/errors.ts";
import { Meta, type ParentInfo } from "../../protocol/extensions.ts";
import type { TaskId } from "../../protocol/identity.ts";
import { reduceRun, type RunAction } from "../../protocol/reducers/automations.ts";
import type { ErrorInfo } from "../../protocol/state.ts";
import type { AutomationRun } from "../../store/automations.ts";
import { endingOf, isAtWork } from "../task-ending.ts";
import { archiveOldRun } from "./archive.ts";
import { announceAutomation } from "./catalogue.ts";
import { type Launch, launch } from "./launch.ts";

const MAX_ERROR_LENGTH = 1000;

/** A run that has ended counts too while a person has its task going again. */
export const runAtWork = (host: Host, automation: string): AutomationRun | undefined =>
  host.store.automationRuns.of(automation).find(({ id, state }) => isRunActive(state) || isAtWork(host, id));

/** The caller announces the schedule. */
export function addRun(host: Host, automation: string, origin: RunOrigin, requestId?: string): AutomationRun {
  const id = randomUUID() as TaskId;
  const lifecycle = { status: "pending" as const, createdAt: timestamp(host.clock) };
  const run = { id, requestId, state: { resource: runUri(id), automation, origin, lifecycle, sessions: [] } };
  host.store.automationRuns.save(run);
  // Apart, so that no fault of an old session keeps a run from starting.
  host.ledger.afterCommit(() => host.ledger.transact(() => archiveOldRun(host, automation)));
  return run;
}

export function startRun(host: Host, run: AutomationRun, plan: Launch): void {
  const session = launch(host, plan, run);
  const { createdAt } = run.state.lifecycle;
  apply(host, run, [
    { type: "automationRun/sessionSet", session },
    { type: "automationRun/primarySessionChanged", primarySession: session },
    lifecycleChanged({ status: "running", createdAt, startedAt: timestamp(host.clock) }),
  ]);
}

export function failRun(host: Host, run: AutomationRun, error: ErrorInfo): void {
  apply(host, run, [lifecycleChanged(failed(host, run.state.lifecycle, error))]);
}

export function cancelRun(host: Host, run: AutomationRun): void {
  const { lifecycle } = run.state;
  if (!isRunActive(run.state)) throw invalid(`That run has already ended: it is ${lifecycle.status}.`);
  if (host.store.tasks.get(run.id)) stopTask(host, run.id);
  apply(host, run, [lifecycleChanged({ ...lifecycle, status: "cancelled", completedAt: timestamp(host.clock) })]);
}

/** Brings a run into line with its task. */
export function reviewRun(host: Host, run: AutomationRun): void {
  const { sessions, lifecycle } = run.state;
  const added = createdSessions(host, run.id).filter((session) => !sessions.includes(session));
  const removed = sessions.filter((session) => !findChannel(host, session));
  const hasEnded = lifecycle.status === "running" && !isAtWork(host, run.id);
  apply(host, run, [
    ...added.map((session) => ({ type: "automationRun/sessionSet" as const, session })),
    ...removed.map((session) => ({ type: "automationRun/sessionRemoved" as const, session })),
    ...(hasEnded ? [lifecycleChanged(ended(host, run.id, lifecycle))] : []),
  ]);
}

function createdSessions({ store, ledger }: Host, task: TaskId): string[] {
  const uris = store.tasks.members(task).flatMap(({ chatId }) => {
    const { uri, state } = ledger.session(ledger.chat(chatId).sessionId);
    return (state._meta?.[Meta.parent] as ParentInfo | undefined)?.task === task ? [uri] : [];
  });
  return [...new Set(uris)];
}

function ended(host: Host, id: TaskId, running: Extract<RunLifecycle, { status: "running" }>): RunLifecycle {
  const ending = endingOf(host, host.store.tasks.get(id));
  if (ending.outcome === "failed") return failed(host, running, ending.error);
  if (ending.outcome === "limit") return failed(host, running, { errorType: OVER_LIMIT, message: ending.reason });
  return { ...running, status: ending.outcome, completedAt: timestamp(host.clock) };
}

const failed = (host: Host, before: RunLifecycle, error: ErrorInfo): RunLifecycle => ({
  ...before,
  status: "failed",
  completedAt: timestamp(host.clock),
  error: { ...error, message: clip(error.message, MAX_ERROR_LENGTH) },
});

const lifecycleChanged = (lifecycle: RunLifecycle): RunAction => ({
  type: "automationRun/lifecycleChanged",
  lifecycle,
});

function apply(host: Host, run: AutomationRun, actions: RunAction[]): void {
  if (actions.length === 0) return;
  const { store, ledger } = host;
  const { resource, automation } = run.state;
  ledger.transact(() => {
    store.automationRuns.save({ ...run, state: actions.reduce(reduceRun, run.state) });
    for (const action of actions) ledger.publish({ channel: resource, action });
    const past = store.automationRuns.of(automation).filter(({ state }) => !isRunActive(state));
    for (const { id, state } of past.slice(AUTOMATION_CAPABILITIES.runHistoryLimit)) {
      store.automationRuns.remove(id);
      ledger.closeChannel(state.resource);
    }
    announceAutomation(host, automation);
  });
}
