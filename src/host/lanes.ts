/** Runs the jobs of each key one after another, in the order in which they were given. */
export class Lanes {
  readonly #tails = new Map<string, Promise<void>>();

  run<Result>(key: string, job: () => Promise<Result>): Promise<Result> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(job);
    const leave = () => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    };
    const tail = result.then(leave, leave);
    this.#tails.set(key, tail);
    return result;
  }

  /** Waits for the jobs given so far, for one key or for all. */
  async settled(key?: string): Promise<void> {
    await (key === undefined ? Promise.all(this.#tails.values()) : this.#tails.get(key));
  }
}
