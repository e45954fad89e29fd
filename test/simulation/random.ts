import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";

export class Random {
  #count = 0;
  #block = Buffer.alloc(0);
  readonly #seed: string;

  constructor(seed: string) {
    this.#seed = seed;
  }

  bytes(length: number): Buffer {
    if (this.#block.length < length) {
      this.#block = crypto
        .createHash("shake128", { outputLength: 1024 })
        .update(`${this.#seed}:${this.#count++}`)
        .digest();
    }
    const taken = this.#block.subarray(0, length);
    this.#block = this.#block.subarray(length);
    return taken;
  }

  chance(probability: number): boolean {
    return this.#fraction() < probability;
  }

  /** Both ends are included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.#fraction() * (most - least + 1));
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)]!;
  }

  maybe<T>(probability: number, value: T): T | undefined {
    return this.chance(probability) ? value : undefined;
  }

  weighted<Key extends string>(weights: Record<Key, number>): Key {
    const entries = Object.entries<number>(weights);
    let left = this.#fraction() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return entries.find(([, weight]) => (left -= weight) < 0)![0] as Key;
  }

  #fraction(): number {
    return this.bytes(4).readUInt32BE() / 2 ** 32;
  }
}

/** Some of the store's lists run in order of id, so a run repeats only if its ids do. Returns the undo. */
export function seedIds(seed: number): () => void {
  const { randomUUID } = crypto;
  const random = new Random(`ids:${seed}`);
  const use = (source: unknown) => {
    Object.assign(crypto, { randomUUID: source });
    syncBuiltinESMExports();
  };
  use(() =>
    random
      .bytes(16)
      .toString("hex")
      .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
  );
  return () => use(randomUUID);
}
