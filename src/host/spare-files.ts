import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";

/** Enough to take a connection, write the log and finish what is under way. */
const SPARE = 16;

/** File descriptors that are held back, and given up when the process runs short, so that it can still say so. */
export class SpareFiles {
  #held = openUpTo(SPARE);

  /** True from when the process is nearly out of descriptors until it has room again. */
  areNeeded(): boolean {
    this.#held.push(...openUpTo(2 * SPARE - this.#held.length));
    const isShort = this.#held.length < 2 * SPARE;
    this.#keep(isShort ? 0 : SPARE);
    return isShort;
  }

  release(): void {
    this.#keep(0);
  }

  #keep(count: number): void {
    for (const descriptor of this.#held.splice(count)) closeSync(descriptor);
  }
}

function openUpTo(count: number): number[] {
  const opened: number[] = [];
  try {
    while (opened.length < count) opened.push(openSync(devNull, "r"));
  } catch {
    // The caller counts them.
  }
  return opened;
}
