// One round of one target, and the faults that count for every target.
import { inspect } from "node:util";
import { Sandbox } from "../support/host/sandbox.ts";

const HANG_MS = 60_000;
const PROTOTYPES = [Object, Array, String, Function, Map].map(({ prototype }) => prototype);

export type Target = (round: Round) => void | Promise<void>;

export class Round {
  readonly seed: number;
  /** What was tried, by kind and outcome. */
  readonly counts: Record<string, number> = {};
  readonly faults: { what: string; input: string }[] = [];
  cases = 0;
  readonly #closers: (() => unknown)[] = [];
  #input: unknown;
  #watchdog: NodeJS.Timeout | undefined;

  constructor(seed: number) {
    this.seed = seed;
  }

  /** Call it before each input. */
  trying(input: unknown): void {
    this.cases++;
    this.#input = Buffer.isBuffer(input) ? input.toString() : input;
    this.#watchdog?.refresh();
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  check(holds: unknown, what: string): void {
    if (holds) return;
    const input = inspect(this.#input, { depth: 8, maxStringLength: 1500, breakLength: Infinity });
    this.faults.push({ what, input });
  }

  onEnd(closer: () => unknown): void {
    this.#closers.unshift(closer);
  }

  sandbox(): Sandbox {
    const sandbox = new Sandbox();
    this.onEnd(() => sandbox.remove());
    return sandbox;
  }

  async play(target: Target): Promise<this> {
    const thrown = (error: any) => this.check(false, `Thrown: ${error?.stack ?? error}`);
    const members = () => String(PROTOTYPES.map((prototype) => Object.getOwnPropertyNames(prototype)));
    const membersBefore = members();
    process.on("uncaughtException", thrown).on("unhandledRejection", thrown);
    await new Promise((resolve, reject) => {
      this.#watchdog = setTimeout(() => reject("no answer came"), HANG_MS);
      Promise.resolve(target(this)).then(resolve, reject);
    }).catch(thrown);
    clearTimeout(this.#watchdog);
    for (const closer of this.#closers) await closer();
    process.off("uncaughtException", thrown).off("unhandledRejection", thrown);
    this.check(members() === membersBefore, "A prototype was changed.");
    return this;
  }
}
