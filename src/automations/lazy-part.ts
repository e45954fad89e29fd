import type { Host } from "../host/host.ts";
import { invalid } from "../protocol/errors.ts";

/** A part whose code is loaded on first use. */
export class LazyPart<Part extends { close(): void }> {
  readonly #host: Host;
  readonly #create: () => Promise<Part>;
  #part: Promise<Part> | undefined;
  #closed = false;

  constructor(host: Host, create: () => Promise<Part>) {
    this.#host = host;
    this.#create = create;
  }

  get isInUse(): boolean {
    return this.#part !== undefined;
  }

  async load(): Promise<Part> {
    if (this.#closed) throw invalid("The host is stopping.");
    return (this.#part ??= this.#create());
  }

  /** Does `work` once the open transaction has committed and the part has loaded. Nobody waits for it. */
  soon(work: (part: Part) => void): void {
    const { ledger, log } = this.#host;
    if (this.#closed) return;
    ledger.afterCommit(() => {
      this.load()
        .then((part) => this.#closed || work(part))
        .catch((error: unknown) => log.error({ err: error }, "an automation's step failed"));
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#part)?.close();
  }
}
