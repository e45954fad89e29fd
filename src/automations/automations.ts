// What the host does with nobody present. This file is all that a host loads until it has some such thing to do.
import type { Feature, FeatureChannel } from "../host/feature.ts";
import type { Host } from "../host/host.ts";
import { AUTOMATIONS_CHANNEL, taskOfRun } from "../protocol/automations.ts";
import { Meta, type ParentInfo } from "../protocol/extensions.ts";
import type { TaskId } from "../protocol/identity.ts";
import type { Session } from "../store/records.ts";
import { LazyPart } from "./lazy-part.ts";
import type { Notifier } from "./notifications/notifier.ts";
import type { Resumer } from "./resumer.ts";
import { entryOf } from "./schedules/entries.ts";
import type { Schedules } from "./schedules/schedules.ts";

export class Automations implements Feature {
  readonly schedules: LazyPart<Schedules>;
  readonly notifier: LazyPart<Notifier>;
  readonly resumer: LazyPart<Resumer>;
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
    this.notifier = new LazyPart(host, async () => new (await import("./notifications/notifier.ts")).Notifier(host));
    this.resumer = new LazyPart(host, async () => new (await import("./resumer.ts")).Resumer(host));
    this.schedules = new LazyPart(host, async () => {
      const { Schedules } = await import("./schedules/schedules.ts");
      return new Schedules(host, (...failure) => this.notifier.soon((notifier) => notifier.reportNoStart(...failure)));
    });
  }

  channel(uri: string): FeatureChannel | undefined {
    const { store } = this.#host;
    if (uri === AUTOMATIONS_CHANNEL) {
      return {
        state: () => ({ entries: store.automations.all().map((automation) => entryOf(store, automation)) }),
        prepare: async (action, { origin }) => (await this.schedules.load()).prepareEdit(action, origin),
      };
    }
    const id = taskOfRun(uri);
    const run = id === undefined ? undefined : store.automationRuns.get(id);
    return (
      run && {
        state: () => run.state,
        prepare: async (action, { origin }) => (await this.schedules.load()).prepareCancel(run.id, action, origin),
      }
    );
  }

  /** All else follows the commit, so that no fault here can undo a turn. What is stored lets a restart catch up. */
  taskChanged(task: TaskId): void {
    const { store, options } = this.#host;
    this.#reviewRun(task);
    if (this.resumer.isInUse) this.resumer.soon((resumer) => resumer.review());
    if (!options.settings.notifications) return;
    if (!store.watchedTasks.toldNeeds(task)) {
      // A task that has ended still changes, as when its last usage arrives.
      if (store.turns.runningChats(task).length === 0) return;
      store.watchedTasks.save(task, []);
    }
    this.notifier.soon((notifier) => notifier.review(task));
  }

  removingSession({ state }: Session): void {
    const parent = state._meta?.[Meta.parent] as ParentInfo | undefined;
    const task = state.origin ? taskOfRun(state.origin.run) : parent?.task;
    if (task) this.#reviewRun(task);
  }

  recover(): void {
    const { automations, automationRuns, watchedTasks, outbox, resumptions } = this.#host.store;
    if (automations.nextWakeMs() !== undefined || automationRuns.active().length > 0) {
      this.schedules.soon((schedules) => schedules.recover());
    }
    if (watchedTasks.all().length + outbox.targets().length > 0) this.notifier.soon((notifier) => notifier.recover());
    if (resumptions.all().length > 0) this.resumer.soon((resumer) => resumer.review());
  }

  async close(): Promise<void> {
    await Promise.all([this.schedules, this.notifier, this.resumer].map((part) => part.close()));
  }

  #reviewRun(task: string): void {
    const run = this.#host.store.automationRuns.get(task);
    if (run) this.schedules.soon((schedules) => schedules.review(run.id));
  }
}
