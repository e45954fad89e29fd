export class Listeners<Args extends unknown[]> {
  readonly #entries = new Set<{ listener: (...args: Args) => void }>();

  /** Returns the function that removes it. */
  add(listener: (...args: Args) => void): () => void {
    const entry = { listener };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }

  emit(...args: Args): void {
    for (const entry of Array.from(this.#entries)) {
      try {
        if (this.#entries.has(entry)) entry.listener(...args);
      } catch (error) {
        // It surfaces as an uncaught error, without leaving the client halfway through a frame.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
