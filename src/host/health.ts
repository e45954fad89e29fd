import type { ChatState } from "../protocol/state.ts";
import { ErrorCode, ProtocolError } from "../protocol/errors.ts";
import type { HostProblem } from "../protocol/health.ts";
import { StorageError } from "../store/faults.ts";
import type { Chat } from "../store/records.ts";
import type { Feature } from "./feature.ts";
import type { Host } from "./host.ts";
import { endCutOffWork } from "./recovery.ts";
import { SpareFiles } from "./spare-files.ts";

const CHECK_MS = 5000;
const RETRY_MS = 1000;

const TOO_MANY_FILES: HostProblem = {
  kind: "tooManyFiles",
  message: "The host has too many files open. Close some clients, terminals or sessions, or raise `ulimit -n`.",
};

/**
 * Knows what is wrong with the machine. A failed write is treated as a crash would be: agents are stopped, since
 * nothing that they do could be recorded, and once writes work again their turns end as interrupted.
 */
export class Health implements Feature {
  readonly #host: Host;
  /** Absent unless the host is running. */
  #watch: { spareFiles: SpareFiles; timer: NodeJS.Timeout } | undefined;
  /** Lasts until the turns that it cut off have been ended. */
  #outage: StorageError | undefined;
  #isShortOfFiles = false;

  constructor(host: Host) {
    this.#host = host;
  }

  get problem(): HostProblem | undefined {
    const problem = this.#host.store.database.fault ?? (this.#checkFiles() ? TOO_MANY_FILES : undefined);
    return problem && { kind: problem.kind, message: problem.message };
  }

  recover(): void {
    const { ledger, store } = this.#host;
    // Not in the middle of the transaction that is failing.
    store.database.onFault = (fault) => queueMicrotask(() => this.#beginOutage(fault));
    const check = () => {
      this.#checkFiles();
      ledger.guarded(() => store.database.checkPresence());
    };
    this.#watch = { spareFiles: new SpareFiles(), timer: setInterval(check, CHECK_MS).unref() };
  }

  async beforeTurn(): Promise<void> {
    this.refuseWithoutFiles();
  }

  /** Call it before work that may load code: Node never tries again to load a module that it once could not open. */
  refuseWithoutFiles(): void {
    if (this.#checkFiles()) throw new ProtocolError(ErrorCode.internal, TOO_MANY_FILES.message);
  }

  chatState({ state }: Chat): Partial<ChatState> {
    return this.#outage && state.activeTurn ? { activity: this.#outage.message } : {};
  }

  async close(): Promise<void> {
    clearInterval(this.#watch?.timer);
    this.#watch?.spareFiles.release();
    this.#watch = undefined;
  }

  #checkFiles(): boolean {
    const isShort = this.#watch?.spareFiles.areNeeded() ?? false;
    if (isShort === this.#isShortOfFiles) return isShort;
    this.#isShortOfFiles = isShort;
    if (isShort) this.#host.log.error(TOO_MANY_FILES.message);
    this.#announce();
    return isShort;
  }

  #beginOutage(fault: StorageError): void {
    if (this.#outage || !this.#watch) return;
    const { ledger, log, runners } = this.#host;
    this.#outage = fault;
    log.error(fault.message);
    runners.cutOff();
    ledger.guarded(() => this.#showInRunningChats(fault.message));
    this.#announce();
    this.#retrySoon(fault);
  }

  #retrySoon(outage: StorageError): void {
    const host = this.#host;
    if (host.store.database.fault?.isLasting) return;
    host.clock.after(RETRY_MS, () => {
      if (!this.#watch) return;
      try {
        host.store.database.retry();
        this.#showInRunningChats(undefined);
        endCutOffWork(host, `This turn was cut off. ${outage.message} That has cleared, so it can be resumed.`);
        this.#outage = undefined;
        this.#announce();
        host.log.info("the data folder can be written again");
      } catch (error) {
        if (!(error instanceof StorageError)) host.log.error({ err: error }, "could not go on after a storage fault");
        this.#retrySoon(outage);
      }
    });
  }

  #announce(): void {
    const { ledger } = this.#host;
    ledger.guarded(() => ledger.notify({ method: "x-hostler/hostChanged", params: {} }));
  }

  #showInRunningChats(activity: string | undefined): void {
    const { ledger } = this.#host;
    for (const { uri } of ledger.runningChats()) {
      ledger.publish({ channel: uri, action: { type: "chat/activityChanged", activity } });
    }
  }
}
