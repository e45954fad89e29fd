import { randomUUID } from "node:crypto";
import { settingsFileIn } from "../../config/load-settings.ts";
import type { NotificationEvent } from "../../config/notification-settings.ts";
import { timestamp } from "../../host/clock.ts";
import type { Host } from "../../host/host.ts";
import { clip, headline } from "../../host/text.ts";
import { invalid } from "../../protocol/errors.ts";
import type { TaskId } from "../../protocol/identity.ts";
import type { NotificationTrial } from "../../protocol/requests/automations.ts";
import type { Automation } from "../../store/automations.ts";
import { Courier } from "./courier.ts";
import { type News, takeNews } from "./news.ts";
import { targetsOf } from "./send.ts";

const MAX_WAITING = 100;
/** ntfy takes 4,096 bytes, and a character may need three. */
const MAX_DETAILS_LENGTH = 1000;

const HEADINGS: Record<NotificationEvent, string> = {
  "needs-input": "Needs you",
  finished: "Finished",
  failed: "Failed",
  limit: "Limit reached",
};

/** Turns news of tasks into a notification for each target that wants it. */
export class Notifier {
  readonly #host: Host;
  readonly #courier: Courier;

  constructor(host: Host) {
    this.#host = host;
    this.#courier = new Courier(host);
  }

  recover(): void {
    const { watchedTasks, outbox } = this.#host.store;
    for (const task of watchedTasks.all()) this.review(task);
    for (const target of outbox.targets()) this.#courier.wake(target);
  }

  review(task: TaskId): void {
    this.#host.ledger.transact(() => takeNews(this.#host, task).forEach((news) => this.#post(news)));
  }

  /** A scheduled run that could not start has no task to tell of. */
  reportNoStart({ uri, definition }: Automation, details: string): void {
    const advice = "The run did not start. See: hostler schedule ls";
    const news: News = { event: "failed", subject: definition.title, details, advice, facts: { schedule: uri } };
    this.#host.ledger.transact(() => this.#post(news));
  }

  async test(only: string | undefined): Promise<NotificationTrial[]> {
    const targets = [...targetsOf(this.#host)];
    if (targets.length === 0) {
      const file = settingsFileIn(this.#host.options.dataFolder);
      throw invalid(
        `The host has no targets. Add one to ${file}, as in { "notifications": { "me": { "url": "https://…" } } }.`,
      );
    }
    const chosen = targets.filter(([name]) => name === (only ?? name));
    if (chosen.length === 0) {
      throw invalid(`There is no target "${only}". The host has: ${targets.map(([name]) => name).join(", ")}.`);
    }
    const words = { title: "Test from Hostler", message: "Notifications reach you here." };
    return Promise.all(
      chosen.map(async ([name, target]) => {
        const failure = await this.#courier.send(target, { ...this.#stamp(), event: "test", ...words });
        return { name, problem: failure?.problem };
      }),
    );
  }

  close(): void {
    this.#courier.close();
  }

  #post({ event, subject, details, advice, chatId, facts }: News): void {
    const { store, ledger } = this.#host;
    for (const [name, target] of targetsOf(this.#host)) {
      if (target.on && !target.on.includes(event)) continue;
      const shown = target.details === false ? "" : clip(details.trim(), MAX_DETAILS_LENGTH);
      const title = printable(`${HEADINGS[event]}: ${headline(subject)}`);
      const message = printable([shown, advice].filter(Boolean).join("\n\n"));
      const notification = { ...this.#stamp(), event, title, message, ...facts };
      store.outbox.add({ target: name, notification, failures: 0 }, chatId, MAX_WAITING);
      ledger.afterCommit(() => this.#courier.wake(name));
    }
  }

  #stamp() {
    return { id: randomUUID(), time: timestamp(this.#host.clock) };
  }
}

/** A variable cannot hold a NUL, and a command may print its text to a terminal. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\t\n]/gu, "");
