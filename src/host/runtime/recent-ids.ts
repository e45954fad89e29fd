const GENERATION_SIZE = 4096;

/** Remembers the last few thousand ids, in bounded memory. */
export class RecentIds {
  #newer = new Set<string>();
  #older = new Set<string>();

  /** False if it was there already. */
  add(id: string): boolean {
    if (this.#newer.has(id) || this.#older.has(id)) return false;
    if (this.#newer.size >= GENERATION_SIZE) [this.#older, this.#newer] = [this.#newer, new Set()];
    this.#newer.add(id);
    return true;
  }
}
