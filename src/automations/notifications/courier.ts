import type { NotificationTarget } from "../../config/notification-settings.ts";
import { deferred } from "../../host/deferred.ts";
import type { Host } from "../../host/host.ts";
import type { Notification, Parcel } from "../../store/notifications.ts";
import { runCommand } from "./command.ts";
import { type SendFailure, targetsOf } from "./send.ts";
import { postWebhook } from "./webhook.ts";

const RETRY_DELAYS_MS = [2, 15, 60, 300, 1800].map((seconds) => seconds * 1000);
const LONGEST_DELAY_MS = 3_600_000;
const STALE_AFTER_MS = 24 * 3_600_000;
const TIMEOUT_SECONDS = 20;

/** Empties the outbox: in order for each target, so that one that is slow or down holds up no other. */
export class Courier {
  readonly #host: Host;
  readonly #busyTargets = new Set<string>();
  /** Each ends a wait or an attempt that is under way. */
  readonly #interruptions = new Set<() => void>();
  #closed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  wake(target: string): void {
    if (this.#busyTargets.has(target)) return;
    this.#drain(target).catch((error: unknown) => this.#host.log.error({ err: error, target }, "notifying failed"));
  }

  /** One attempt. Resolves with nothing if it was delivered. */
  async send(target: NotificationTarget, notification: Notification): Promise<SendFailure | undefined> {
    const attempt = new AbortController();
    const stop = this.#after(TIMEOUT_SECONDS * 1000, () => attempt.abort());
    const sending = target.command
      ? runCommand(this.#host, target.command, notification, attempt.signal)
      : postWebhook(this.#host, target, notification, attempt.signal);
    const failure = await sending.finally(stop);
    return failure && attempt.signal.aborted ? { problem: `No answer came in ${TIMEOUT_SECONDS} seconds.` } : failure;
  }

  /** What is undelivered stays in the outbox for the next start. */
  close(): void {
    this.#closed = true;
    for (const interrupt of this.#interruptions) interrupt();
  }

  async #drain(target: string): Promise<void> {
    this.#busyTargets.add(target);
    try {
      while (!this.#closed) {
        const parcel = this.#host.store.outbox.oldest(target);
        if (!parcel) return;
        await this.#deliver(parcel);
      }
    } finally {
      this.#busyTargets.delete(target);
    }
  }

  async #deliver(parcel: Parcel): Promise<void> {
    const { store, clock, log } = this.#host;
    const { notification, failures } = parcel;
    const target = targetsOf(this.#host).get(parcel.target);
    const isWanted = target && clock.now() - Date.parse(notification.time) < STALE_AFTER_MS;
    const failure = isWanted ? await this.send(target, notification) : undefined;
    if (this.#closed) return;
    if (!failure) return store.outbox.remove(parcel);

    const delayMs = failure.isFinal ? undefined : RETRY_DELAYS_MS[failures];
    const facts = { target: parcel.target, event: notification.event, problem: failure.problem };
    log.warn(facts, delayMs === undefined ? "a notification was given up" : "a notification will be tried again");
    if (delayMs === undefined) return store.outbox.remove(parcel);
    store.outbox.update({ ...parcel, failures: failures + 1 });
    const waited = deferred<void>();
    const stop = this.#after(Math.min(Math.max(delayMs, failure.retryAfterMs ?? 0), LONGEST_DELAY_MS), waited.resolve);
    await waited.promise.finally(stop);
  }

  /** As the clock's `after`, but closing calls back at once. */
  #after(delayMs: number, callback: () => void): () => void {
    const cancel = this.#host.clock.after(delayMs, callback);
    this.#interruptions.add(callback);
    return () => {
      cancel();
      this.#interruptions.delete(callback);
    };
  }
}
