// Thousands of small writes, made a few at a time between the host's other work.
import { type Deferred, deferred } from "../host/deferred.ts";
import type { Host } from "../host/host.ts";
import { ProtocolError } from "../protocol/errors.ts";

const SLICE_MS = 4;

export class Slices {
  readonly #host: Host;
  readonly #jobs = new Map<string, () => unknown>();
  #busy: Deferred<void> | undefined;
  #isClosed = false;

  constructor(host: Host) {
    this.#host = host;
  }

  /** It runs in a transaction of its own, after all earlier ones, and in place of a waiting one with the same key. */
  add(key: string, job: () => unknown): void {
    if (this.#isClosed) return;
    this.#jobs.delete(key);
    this.#jobs.set(key, job);
    if (this.#busy) return;
    this.#busy = deferred();
    setImmediate(() => this.#work());
  }

  async done(): Promise<void> {
    await this.#busy?.promise;
  }

  close(): void {
    this.#isClosed = true;
    this.#jobs.clear();
  }

  #work(): void {
    const endMs = performance.now() + SLICE_MS;
    for (const [key, job] of this.#jobs) {
      if (performance.now() > endMs) return void setImmediate(() => this.#work());
      this.#jobs.delete(key);
      this.#host.ledger.guarded(() => this.#run(job));
    }
    this.#busy?.resolve();
    this.#busy = undefined;
  }

  #run(job: () => unknown): void {
    try {
      this.#host.ledger.transact(job);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#host.log.warn({ err: error }, "something that another machine published was passed over");
    }
  }
}
