import type { Host } from "../../host/host.ts";
import type { ActionOrigin } from "../../protocol/actions.ts";
import { AUTOMATIONS_CHANNEL, type CronSchedule, runUri } from "../../protocol/automations.ts";
import { ErrorCode, invalid, messageOf, ProtocolError } from "../../protocol/errors.ts";
import { shortId, type TaskId } from "../../protocol/identity.ts";
import type { AutomationsRequest } from "../../protocol/reducers/automations.ts";
import { parseAutomationsRequest, parseRunRequest } from "../../protocol/schemas/automations.ts";
import type { Automation, AutomationRun } from "../../store/automations.ts";
import { Alarm } from "../alarm.ts";
import * as catalogue from "./catalogue.ts";
import { previewSchedule } from "./cron.ts";
import { planLaunch } from "./launch.ts";
import { addRun, cancelRun, failRun, reviewRun, runAtWork, startRun } from "./runs.ts";
import { takeDue } from "./timetable.ts";

type NoStartListener = (automation: Automation, reason: string) => void;

/** Starts runs when their time comes or a client asks, and takes clients' changes. */
export class Schedules {
  readonly #host: Host;
  readonly #onNoStart: NoStartListener;
  readonly #alarm: Alarm;
  #closed = false;

  constructor(host: Host, onNoStart: NoStartListener) {
    this.#host = host;
    this.#onNoStart = onNoStart;
    this.#alarm = new Alarm(
      host,
      () => host.store.automations.nextWakeMs(),
      () => this.#fireDue(),
    );
  }

  recover(): void {
    for (const run of this.#host.store.automationRuns.active()) {
      if (run.state.lifecycle.status === "pending") this.#start(run);
      else this.review(run.id);
    }
    this.#fireDue();
    this.#alarm.set();
  }

  async prepareEdit(raw: unknown, origin: ActionOrigin): Promise<() => void> {
    const host = this.#host;
    const action = parseAutomationsRequest(raw);
    if (action.type === "automation/createRequested") await planLaunch(host, action.definition);
    // Other changes need no check, so a schedule whose folder has gone can still be paused.
    if (action.type === "automation/updateRequested" && (action.changes.session ?? action.changes.message)) {
      await planLaunch(host, { ...catalogue.getAutomation(host, action.resource).definition, ...action.changes });
    }
    return () => {
      // The echo goes last, so that a client that waits for it has the result.
      this.#edit(action);
      host.ledger.publish({ channel: AUTOMATIONS_CHANNEL, action, origin });
      host.ledger.afterCommit(() => this.#alarm.set());
    };
  }

  prepareCancel(id: TaskId, raw: unknown, origin: ActionOrigin): () => void {
    const host = this.#host;
    const action = parseRunRequest(raw);
    return () => {
      const run = host.store.automationRuns.get(id);
      if (!run) throw invalid("That run is no longer kept.");
      cancelRun(host, run);
      host.ledger.publish({ channel: runUri(id), action, origin });
    };
  }

  /** Returns the run's URI. It ignores `enabled` and the disable conditions. */
  runNow(uri: string, requestId: string): string {
    const host = this.#host;
    catalogue.getAutomation(host, uri);
    const repeated = host.store.automationRuns.of(uri).find((run) => run.requestId === requestId);
    if (repeated) return repeated.state.resource;
    const atWork = runAtWork(host, uri);
    if (atWork) {
      const other = shortId(atWork.id);
      const cure = `Wait for it with \`hostler wait ${other}\`, or stop it with \`hostler cancel --tree ${other}\`.`;
      throw new ProtocolError(ErrorCode.conflict, `A run of this schedule is still at work. ${cure}`);
    }
    return host.ledger.transact(() => {
      const run = addRun(host, uri, { kind: "manual" }, requestId);
      catalogue.announceAutomation(host, uri);
      this.#start(run);
      return run.state.resource;
    });
  }

  /** An entry holds every run that is kept, so there is never another page. */
  fetchRuns(uri: string, cursor: string | undefined): void {
    catalogue.getAutomation(this.#host, uri);
    if (cursor !== undefined) throw invalid("That cursor did not come from this schedule.");
  }

  preview(schedule: CronSchedule): string[] {
    return previewSchedule(schedule, this.#host.clock.now());
  }

  review(id: TaskId): void {
    const run = this.#host.store.automationRuns.get(id);
    if (run) reviewRun(this.#host, run);
  }

  close(): void {
    this.#closed = true;
    this.#alarm.close();
  }

  #edit(action: AutomationsRequest): void {
    switch (action.type) {
      case "automation/createRequested":
        return catalogue.createAutomation(this.#host, action.resource, action.definition);
      case "automation/updateRequested":
        return catalogue.updateAutomation(this.#host, action.resource, action.changes);
      case "automation/removed":
        return catalogue.removeAutomation(this.#host, action.resource);
    }
  }

  #fireDue(): void {
    const { store, ledger, clock } = this.#host;
    const nowMs = clock.now();
    for (const uri of store.automations.due(nowMs)) {
      ledger.guarded(() => ledger.transact(() => this.#fire(catalogue.getAutomation(this.#host, uri), nowMs)));
    }
  }

  /** The time is marked as done in the transaction that adds its run. */
  #fire(automation: Automation, nowMs: number): void {
    const host = this.#host;
    const { uri, definition, cursor, runCount } = automation;
    const due = catalogue.isSpent(automation, nowMs) ? undefined : takeDue(definition.triggers, cursor, nowMs);
    if (!due) return catalogue.saveAutomation(host, { ...automation, cursor: { ...cursor, plannedMs: nowMs } });
    const reason = due.isSkipped ? "misfire" : runAtWork(host, uri) && "overlap";
    if (reason) {
      const skipped = { scheduledFor: due.origin.scheduledFor, reason } as const;
      return catalogue.saveAutomation(host, { ...automation, cursor: due.cursor, skipped });
    }
    this.#start(addRun(host, uri, due.origin));
    catalogue.saveAutomation(host, { ...automation, cursor: due.cursor, runCount: runCount + 1 });
  }

  #start({ id, state }: AutomationRun): void {
    const host = this.#host;
    // It may be cancelled, or its schedule removed, while its agent is being asked for its models.
    const ifPending = (step: (run: AutomationRun) => void) => {
      const run = this.#closed ? undefined : host.store.automationRuns.get(id);
      if (run?.state.lifecycle.status === "pending") host.ledger.transact(() => step(run));
    };
    const fail = (run: AutomationRun, message: string) => {
      failRun(host, run, { errorType: "notStarted", message });
      this.#onNoStart(catalogue.getAutomation(host, state.automation), message);
    };
    host.ledger.afterCommit(() => {
      planLaunch(host, catalogue.getAutomation(host, state.automation).definition)
        .then((plan) => ifPending((run) => startRun(host, run, plan)))
        .catch((error: unknown) => host.ledger.guarded(() => ifPending((run) => fail(run, messageOf(error)))));
    });
  }
}
